import type { Schemas } from "../../../api/client";
import { capitalised } from "../../../ui/format";
import type { Hint, Path } from "../contract";
import { pathAt, samePath, selectionOf, stepsOf } from "../source";

/** What is wrong with a part, or left to do there. */
export interface Mark {
  /** The gravest of them. */
  level: "fault" | "todo" | "hint";
  messages: string[];
}

export const idOf = (path: Path) => path.join("/");

/** The faults and hints by the idOf their step, branch or trigger. A fault's line may be old, so its step's id counts first. */
export function marksOf(text: string, faults: Schemas["Fault"][], hints: Hint[]): Map<string, Mark> {
  const marks = new Map<string, Mark>();
  for (const found of [...faults, ...hints] as (Schemas["Fault"] | Hint)[]) {
    const { step: id, line, message } = found;
    const written = "path" in found ? found.path : pathAt(text, line);
    const { kind, path } = selectionOf(text, written);
    // The diagram's end stands for the workflow's output, and nothing in it for the workflow's other keys.
    if (!id && kind === "workflow" && written[0] !== "output") continue;
    const named = stepsOf(text).filter((step) => step.id === id);
    const agrees = named.some((step) => samePath(step.path, kind === "branch" ? path.slice(0, -2) : path));
    const place = agrees || !id ? path : named[0]?.path;
    if (!place) continue;
    const level = "path" in found ? "hint" : message.startsWith("to do: ") ? "todo" : "fault";
    const mark: Mark = marks.get(idOf(place)) ?? { level, messages: [] };
    mark.messages.push(capitalised(message));
    if (level === "fault") mark.level = level;
    marks.set(idOf(place), mark);
  }
  return marks;
}
