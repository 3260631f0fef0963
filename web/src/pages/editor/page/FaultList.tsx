import {
  ChevronDown,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CloudOff,
  ListTodo,
  type LucideIcon,
  Plus,
  TriangleAlert,
} from "lucide-react";
import type { Schemas } from "../../../api/client";
import { plural } from "../../../ui/format";
import type { Tone } from "../../../ui/Status";
import type { Hint } from "../contract";
import { Place } from "../Place";
import { Quoting } from "../Quoting";
import { read, stepsOf } from "../source";

type Fault = Schemas["Fault"];

const todoMark = "to do: ";
const isTodo = (fault: Fault) => fault.message.startsWith(todoMark);

interface FaultListProps {
  text: string;
  faults: Fault[];
  hints: Hint[];
  /** The server could not be asked about the newest text. */
  unchecked: boolean;
  onChoose: (fault: Fault) => void;
}

/** All that stands between the draft and publishing it, and then the hints. Each row leads to its place. */
export function FaultList({ text, faults, hints, unchecked, onChoose }: FaultListProps) {
  if (faults.length === 0 && unchecked)
    return <Summary icon={CloudOff} tone="neutral" text="The latest changes could not be checked" />;
  if (faults.length + hints.length === 0) return <Summary icon={CircleCheck} tone="success" text="No faults" />;
  // The one fault that a draft without steps must have is no mistake of its author's.
  if (faults.length === 1 && !read(text).error && stepsOf(text).length === 0)
    return <Summary icon={Plus} tone="info" text="Add a step to begin" />;
  const todos = faults.filter(isTodo).length;
  const others = faults.length - todos;
  const counts = [
    todos > 0 && `${plural(todos, "thing")} to fill in`,
    others > 0 && `${plural(others, "fault")} to mend`,
  ];
  const blocking = faults.length > 0 ? `${counts.filter(Boolean).join(" and ")} before publishing` : "No faults";
  const toCheck =
    hints.length > 0 ? `, ${faults.length > 0 ? "and" : "but"} ${plural(hints.length, "thing")} to check` : "";
  const row = (fault: Fault & Partial<Hint>, Icon: LucideIcon, tone: Tone) => (
    <li key={`${fault.line} ${fault.path ?? fault.step} ${fault.message}`}>
      <button type="button" className="fault-row" data-tone={tone} onClick={() => onChoose(fault)}>
        <Icon />
        <span>
          <Place text={text} step={fault.step} line={fault.line} />
          {isTodo(fault) ? <Quoting text={fault.message.slice(todoMark.length)} /> : fault.message}
        </span>
        <span className="muted">Line {fault.line}</span>
      </button>
    </li>
  );
  return (
    <section className="editor-faults" aria-label="Faults">
      <details open>
        <summary className="faults-summary" data-tone={others > 0 ? "danger" : "warning"}>
          {others > 0 ? <CircleAlert /> : todos > 0 ? <ListTodo /> : <TriangleAlert />}
          <span role="status">{blocking + toCheck}</span>
          <ChevronDown className="faults-fold" />
        </summary>
        <ul>
          {faults.map((fault) =>
            isTodo(fault) ? row(fault, CircleDashed, "warning") : row(fault, CircleAlert, "danger"),
          )}
          {hints.map((hint) => row(hint, TriangleAlert, "warning"))}
        </ul>
      </details>
    </section>
  );
}

function Summary({ icon: Icon, tone, text }: { icon: LucideIcon; tone: Tone; text: string }) {
  return (
    <section className="editor-faults" aria-label="Faults">
      <p className="faults-summary" data-tone={tone} role="status">
        <Icon />
        {text}
      </p>
    </section>
  );
}
