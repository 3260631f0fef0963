import type { DraftProps } from "../contract";

/** The form of what is selected. */
export function Inspector({ selection }: DraftProps) {
  return <h2>{selection.kind}</h2>;
}
