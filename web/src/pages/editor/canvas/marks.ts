import type { Schemas } from "../../../api/client";
import { capitalised } from "../../../ui/format";
import type { Path } from "../contract";
import { pathAt, samePath, selectionOf, stepsOf } from "../source";

/** What is wrong with a part, or left to do there. */
export interface Mark {
  tone: "danger" | "warning";
  messages: string[];
}

export const idOf = (path: Path) => path.join("/");

/** The faults by the idOf their step, branch or trigger. Their lines may be a few edits old, so a step's id counts first. */
export function marksOf(text: string, faults: Schemas["Fault"][]): Map<string, Mark> {
  const marks = new Map<string, Mark>();
  for (const { step: id, line, message } of faults) {
    const written = pathAt(text, line);
    const { kind, path } = selectionOf(text, written);
    // The diagram's end stands for the workflow's output, and nothing in it for the workflow's other keys.
    if (!id && kind === "workflow" && written[0] !== "output") continue;
    const named = stepsOf(text).filter((step) => step.id === id);
    const agrees = named.some((step) => samePath(step.path, kind === "branch" ? path.slice(0, -2) : path));
    const place = agrees || !id ? path : named[0]?.path;
    if (!place) continue;
    const mark = marks.get(idOf(place)) ?? { tone: "warning", messages: [] };
    mark.messages.push(capitalised(message));
    if (!message.startsWith("to do: ")) mark.tone = "danger";
    marks.set(idOf(place), mark);
  }
  return marks;
}
