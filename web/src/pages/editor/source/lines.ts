import type { Entry } from "./tree";

export interface Span {
  start: number;
  end: number;
}

export function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1;
}

/** Before the line's break. */
export function lineEnd(text: string, at: number): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : text[end - 1] === "\r" ? end - 1 : end;
}

export function nextLine(text: string, at: number): number {
  return text.indexOf("\n", at) + 1 || text.length;
}

export function columnOf(text: string, at: number): number {
  const start = lineStart(text, at);
  return at - start - (text[start] === "\ufeff" ? 1 : 0);
}

export function lineOn(text: string, at: number): string {
  return text.slice(lineStart(text, at), lineEnd(text, at));
}

export function indentOf(line: string): number {
  return line.search(/[^ ]|$/);
}

export function leadsLine(text: string, at: number): boolean {
  return text.slice(lineStart(text, at), at).trim() === "";
}

/** Replaces a span. What is put in takes the text's own line breaks. */
export function splice(text: string, { start, end }: Span, written: string): string {
  const breaks = /\r?\n/.exec(text)?.[0] ?? "\n";
  return text.slice(0, start) + written.replace(/\r?\n/g, breaks) + text.slice(end);
}

/** The end of a block's entry, with the comments that are indented below it. */
export function endOf(text: string, entry: Entry): number {
  const column = columnOf(text, entry.start);
  let end = lineEnd(text, entry.node.end);
  for (let at = nextLine(text, end); at < text.length; at = nextLine(text, at)) {
    const line = lineOn(text, at);
    if (line.trim() === "") continue;
    if (!line.trim().startsWith("#") || indentOf(line) <= column) break;
    end = lineEnd(text, at);
  }
  return end;
}

/** The start of an entry's line, or of the comments right above it. Nothing before `floor` is counted. */
export function headOf(text: string, entry: Entry, floor: number): number {
  let head = lineStart(text, entry.start);
  while (head - 1 > floor && /^\s*#/.test(lineOn(text, head - 1))) head = lineStart(text, head - 1);
  return head;
}

export function blankAbove(text: string, start: number): boolean {
  return start > 0 && lineOn(text, start - 1).trim() === "";
}

/** Moves every line that is not empty to the right, or to the left. */
export function shifted(lines: string, by: number): string {
  return lines.replace(/(?<=^|\n) *(?=[^\r\n])/g, (margin) => " ".repeat(Math.max(0, margin.length + by)));
}
