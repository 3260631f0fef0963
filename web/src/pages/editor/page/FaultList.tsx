import { ChevronDown, CircleAlert, CircleCheck, CircleDashed, CloudOff, ListTodo } from "lucide-react";
import type { Schemas } from "../../../api/client";
import { plural } from "../../../ui/format";
import { titleOfStep } from "../titles";

type Fault = Schemas["Fault"];

const todoMark = "to do: ";
const isTodo = (fault: Fault) => fault.message.startsWith(todoMark);

interface FaultListProps {
  text: string;
  faults: Fault[];
  /** The server could not be asked about the newest text. */
  unchecked: boolean;
  onChoose: (fault: Fault) => void;
}

/** All that stands between the draft and publishing it. Each row leads to its place. */
export function FaultList({ text, faults, unchecked, onChoose }: FaultListProps) {
  if (faults.length === 0) {
    return (
      <section className="editor-faults" aria-label="Faults">
        <p className="faults-summary" data-tone={unchecked ? "neutral" : "success"} role="status">
          {unchecked ? <CloudOff /> : <CircleCheck />}
          {unchecked ? "The latest changes could not be checked" : "No faults"}
        </p>
      </section>
    );
  }
  const todos = faults.filter(isTodo).length;
  const others = faults.length - todos;
  const counts = [
    todos > 0 && `${plural(todos, "thing")} to fill in`,
    others > 0 && `${plural(others, "fault")} to mend`,
  ];
  return (
    <section className="editor-faults" aria-label="Faults">
      <details open>
        <summary className="faults-summary" data-tone={others > 0 ? "danger" : "warning"}>
          {others > 0 ? <CircleAlert /> : <ListTodo />}
          <span role="status">{counts.filter(Boolean).join(" and ")} before publishing</span>
          <ChevronDown className="faults-fold" />
        </summary>
        <ul>
          {faults.map((fault) => (
            <li key={`${fault.line} ${fault.step} ${fault.message}`}>
              <button
                type="button"
                className="fault-row"
                data-tone={isTodo(fault) ? "warning" : "danger"}
                onClick={() => onChoose(fault)}
              >
                {isTodo(fault) ? <CircleDashed /> : <CircleAlert />}
                <span>
                  {fault.step && <strong>{titleOfStep(text, fault.step)}: </strong>}
                  {fault.message.slice(isTodo(fault) ? todoMark.length : 0)}
                </span>
                <span className="muted">Line {fault.line}</span>
              </button>
            </li>
          ))}
        </ul>
      </details>
    </section>
  );
}
