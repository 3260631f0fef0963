import { formatCount } from "../../ui/format";
import type { Failure } from "./model";

/** Words that lead up to a name, as in "for " and "pricing.pdf". */
export type Phrase = [lead: string, name: string];

/** Says where a failure happened, from the inside outwards: "for a.pdf, in pass 2 of 3". */
export function whereabouts(trail: Failure["trail"]): Phrase[] {
  const phrases: Phrase[] = [];
  const add = (first: string, later: string, name: string) => phrases.push([phrases.length > 0 ? later : first, name]);
  for (const turn of trail.toReversed()) {
    const pass = turn.passes > 1 ? `pass ${formatCount(turn.pass)} of ${formatCount(turn.passes)}` : undefined;
    if (turn.gateway === undefined) {
      if (pass) add(" in ", ", in ", pass);
      continue;
    }
    if (turn.index === undefined) add(" in the branch ", ", in the branch ", turn.branch ?? "");
    else add(" for ", ", within ", turn.label || `item ${formatCount(turn.index + 1)}`);
    if (pass) phrases.push([" on its ", pass]);
  }
  return phrases;
}
