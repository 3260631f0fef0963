import type { PartType } from "../inspector/catalogue";
import type { Step } from "../source";
import { JsonField, written } from "./JsonField";

/** The outcomes that are known to change nothing outside their execution. Any other is taken to. */
const harmless = new Set(["set", "fail", "wait", "wait_for_event", "file_read", "file_list"]);

export function acts(type: string): boolean {
  return !harmless.has(type);
}

interface OutcomeRowProps {
  name: string;
  text: string;
  step: Step;
  type: PartType;
  /** Present if the step is replaced. */
  output?: string;
  checked: boolean;
  onOutput: (output?: string) => void;
}

export function OutcomeRow({ step, type, output, checked, onOutput }: OutcomeRowProps) {
  const title = step.title || step.id;
  const replaced = output !== undefined;
  const [verdict, tone] = replaced
    ? ["Replaced", "info"]
    : acts(step.type)
      ? ["Really acts", "warning"]
      : ["Runs", "neutral"];
  return (
    <li>
      <div className="trial-outcome">
        <label className="tick">
          <input
            type="checkbox"
            checked={replaced}
            onChange={() => onOutput(replaced ? undefined : written(type.example))}
          />
          <span>
            {title} <span className="optional">· {type.title}</span>
          </span>
        </label>
        <span className="badge" data-tone={tone}>
          {verdict}
        </span>
      </div>
      {replaced && <JsonField label={`Output of ${title}`} value={output} checked={checked} onChange={onOutput} />}
    </li>
  );
}
