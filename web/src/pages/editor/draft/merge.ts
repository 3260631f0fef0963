import { diffArrays } from "diff";

/** The lines of the base from `from` up to `to` become `lines`. */
interface Edit {
  from: number;
  to: number;
  lines: string[];
}

const linesOf = (text: string) => text.split(/\r?\n/);

function editsOf(base: string[], changed: string[]): Edit[] | undefined {
  const parts = diffArrays(base, changed, { maxEditLength: 2000 });
  if (!parts) return undefined;
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      const edit = edits.at(-1)?.to === at ? (edits.pop() as Edit) : { from: at, to: at, lines: [] };
      edits.push(added ? { ...edit, lines: value } : { ...edit, to: at + value.length });
    }
    if (!added) at += value.length;
  }
  return edits;
}

/** Both authors' changes to a text, unless two of them differ and touch. */
export function merge(base: string, mine: string, theirs: string): string | undefined {
  const lines = linesOf(base);
  const [a, b] = [mine, theirs].map((text) => editsOf(lines, linesOf(text)));
  if (!a || !b) return undefined;
  const distinct = new Map([...a, ...b].map((edit) => [JSON.stringify(edit), edit]));
  const merged: string[][] = [];
  let end: number | undefined;
  for (const edit of [...distinct.values()].sort((x, y) => x.from - y.from)) {
    if (end !== undefined && edit.from <= end) return undefined;
    merged.push(lines.slice(end, edit.from), edit.lines);
    end = edit.to;
  }
  return [...merged.flat(), ...lines.slice(end)].join("\n");
}
