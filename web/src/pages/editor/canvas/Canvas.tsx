import type { DraftProps } from "../contract";
import { valueAt } from "../source";

export function Canvas({ text, onSelect }: DraftProps) {
  const steps = valueAt(text, ["steps"]);
  return (
    <div className="canvas">
      {(Array.isArray(steps) ? steps : []).map((step, at) => (
        <button type="button" key={step?.id} onClick={() => onSelect({ kind: "step", path: ["steps", at] })}>
          {step?.id}
        </button>
      ))}
    </div>
  );
}
