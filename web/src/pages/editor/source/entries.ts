import {
  blankAbove,
  columnOf,
  endOf,
  headOf,
  indentOf,
  leadsLine,
  lineEnd,
  lineOn,
  lineStart,
  nextLine,
  type Span,
  splice,
} from "./lines";
import type { Entry, Node } from "./tree";
import { afterMark, blockEntry, bracketed, inline, type Manner } from "./write";

// These add an entry to a collection, or take one away. The collection has entries before and after.

/** The whole lines of a block's entry, with its comments, and without the last break. */
export function linesOf(text: string, { entries }: Node, at: number): Span {
  const [before, entry] = [entries[at - 1], entries[at] as Entry];
  return { start: headOf(text, entry, before ? endOf(text, before) : 0), end: endOf(text, entry) };
}

export function addToBlock(text: string, node: Node, at: number, key: Entry["key"], value: unknown, manner: Manner) {
  const { entries } = node;
  const neighbour = entries[Math.max(0, at - 1)] as Entry;
  const column = columnOf(text, neighbour.start);
  const margin = " ".repeat(column);
  const likeNeighbour = node.kind === "list" && neighbour.node.flow && !/"steps"|\\n/.test(JSON.stringify(value));
  const written = likeNeighbour ? `- ${inline(value, false)}` : blockEntry(key, value, manner, column);
  const second = Math.min(Math.max(at, 1), entries.length - 1);
  const spaced = node.kind === "list" && second > 0 && blankAbove(text, linesOf(text, node, second).start);
  const gap = spaced ? "\n\n" : "\n";
  if (at > 0) return splice(text, point(endOf(text, neighbour)), gap + margin + written);
  if (!leadsLine(text, neighbour.start)) return splice(text, point(neighbour.start), written + gap + margin);
  return splice(text, point(linesOf(text, node, 0).start), margin + written + gap);
}

/** An item takes the comments above it along. Those above a key stay. */
export function removeFromBlock(text: string, node: Node, at: number): string {
  const [entry, next] = [node.entries[at] as Entry, node.entries[at + 1]];
  if (next && !leadsLine(text, entry.start)) {
    const rest = nextLine(text, endOf(text, entry));
    return splice(text, { start: entry.start, end: rest + text.slice(rest).search(/\S/) }, "");
  }
  let { start, end } =
    node.kind === "list"
      ? linesOf(text, node, at)
      : { start: entry.start - columnOf(text, entry.start), end: endOf(text, entry) };
  if (!next) {
    while (blankAbove(text, start)) start = lineStart(text, start - 1);
    return splice(text, { start: lineEnd(text, start - 1), end }, "");
  }
  end = nextLine(text, end);
  if (at === 0 || blankAbove(text, start)) while (lineOn(text, end).trim() === "") end = nextLine(text, end);
  return splice(text, { start, end }, "");
}

/** Gives a block's entry another value. The comments on its first line, and those above the old value's keys, stay. */
export function rewriteInBlock(text: string, entry: Entry, value: unknown, manner: Manner): string {
  const { mark, node } = entry;
  const [firstEnd, end] = [lineEnd(text, mark), endOf(text, entry)];
  const remark =
    node.end <= firstEnd
      ? /\s+#.*$/.exec(text.slice(node.end, firstEnd))?.[0]
      : /^(?:\s+[|>&!]\S*)*(\s+#.*)$/.exec(text.slice(mark, firstEnd))?.[1];
  const above =
    node.kind === "map" && node.start > firstEnd
      ? text.slice(firstEnd, lineEnd(text, lineStart(text, node.start) - 1))
      : "";
  const comments = above + text.slice(lineEnd(text, node.end), end);
  // Below a literal, an indented comment would be read as more of its text.
  const written =
    comments && typeof value === "string"
      ? ` ${inline(value, false)}`
      : afterMark(value, typeof entry.key === "number", manner, columnOf(text, entry.start));
  return splice(
    text,
    { start: mark, end },
    written.replace(/^.*/, (first) => first + (remark ?? "") + comments),
  );
}

export function addToFlow(text: string, node: Node, at: number, key: Entry["key"], value: unknown, manner: Manner) {
  const neighbour = node.entries[Math.max(0, at - 1)] as Entry;
  const spread = leadsLine(text, neighbour.start);
  const line = lineOn(text, neighbour.start);
  const gap = spread ? `\n${line.slice(0, line.search(/\S/))}` : manner.json && !line.includes('": ') ? "" : " ";
  const name = node.kind === "map" ? `${bracketed(key, manner, 0, false)}: ` : "";
  const written = name + bracketed(value, manner, indentOf(line), spread);
  if (at === 0) return splice(text, point(neighbour.start), `${written},${gap}`);
  // A comment stays on the line of the entry that it is about.
  const { end } = neighbour.node;
  const [, comma, comment] = /^(\s*,)?(\s+#.*)$/.exec(text.slice(end, lineEnd(text, end))) ?? [];
  if (!spread || !comment) return splice(text, point(end), `,${gap}${written}`);
  return splice(text, { start: end, end: lineEnd(text, end) }, `,${comment}${gap}${written}${comma ? "," : ""}`);
}

export function removeFromFlow(text: string, { entries }: Node, at: number): string {
  const [before, entry, next] = [entries[at - 1], entries[at] as Entry, entries[at + 1]];
  const { start, node } = entry;
  if (next) {
    const rest = /^\s*,[ \t]*(#.*)?\s*/.exec(text.slice(node.end, next.start))?.[0].length;
    return splice(text, { start, end: rest ? node.end + rest : next.start }, "");
  }
  const { end } = (before as Entry).node;
  if (!text.slice(end, start).includes("#")) return splice(text, { start: end, end: node.end }, "");
  const rest = /^[ \t]*,?[ \t]*(#.*)?/.exec(text.slice(node.end))?.[0].length ?? 0;
  return splice(text, { start, end: node.end + rest }, "");
}

function point(at: number): Span {
  return { start: at, end: at };
}
