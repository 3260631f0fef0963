import type { Schemas } from "../../../api/client";
import type { Selection } from "../contract";
import { lineOf, pathAt, read, samePath, startsWith, stepAt, stepsOf } from "../source";

/** Faults, and the text in which the server found them. */
export interface Findings {
  text: string;
  faults: Schemas["Fault"][];
}

/** The faults at the lines to which edits have since moved their keys. Those of a step that is gone go too. */
export function anchored({ text: checked, faults }: Findings, text: string): Schemas["Fault"][] {
  if (faults.length === 0 || text === checked || read(checked).error || read(text).error) return faults;
  const [before, now] = [checked, text].map((each) => new Map(stepsOf(each).map(({ id, path }) => [id, path])));
  return faults.flatMap((fault) => {
    const path = pathAt(checked, fault.line);
    const from = fault.step === undefined ? undefined : before?.get(fault.step);
    if (!from || !startsWith(path, from)) return { ...fault, line: lineOf(text, path) };
    const to = now?.get(fault.step ?? "");
    return to ? { ...fault, line: lineOf(text, [...to, ...path.slice(from.length)]) } : [];
  });
}

/** The same step or branch in another text, or else the workflow. */
export function followed(selection: Selection, before: string, text: string): Selection {
  const { kind, path } = selection;
  const old = stepAt(before, kind === "branch" ? path.slice(0, -2) : path);
  if (!old) return selection;
  const step = stepsOf(text).find(({ key }) => key === old.key);
  const part = kind === "branch" ? step?.branches.find(({ id }) => id === old.branches[Number(path.at(-1))]?.id) : step;
  if (!part) return { kind: "workflow", path: [] };
  return samePath(part.path, path) ? selection : { kind, path: part.path };
}
