import { selectionAt, stepsOf } from "./source";

/** Names the step or the trigger that a fault or a need is about. The workflow itself goes unnamed. */
export function Place({ text, step, line }: { text: string; step?: string; line: number }) {
  const title = step
    ? stepsOf(text).find(({ id }) => id === step)?.title || step
    : selectionAt(text, line).kind === "trigger" && "Trigger";
  return title && <strong>{/[.:?!]$/.test(title) ? title : `${title}:`} </strong>;
}
