import { isJsonObject } from "../../../api/json";

/** A place at which two values differ. A side that has nothing there is undefined. */
export interface Change {
  path: string;
  a: unknown;
  b: unknown;
}

/** The innermost places at which two JSON values differ, up to a limit. Lists are compared place by place. */
export function diff(a: unknown, b: unknown, limit: number): Change[] {
  const changes: Change[] = [];
  function walk(path: string, a: unknown, b: unknown): void {
    if (changes.length === limit) return;
    // What only one side has is listed field by field too.
    const [x, y] = [a === undefined ? emptied(b) : a, b === undefined ? emptied(a) : b];
    if (Array.isArray(x) && Array.isArray(y)) {
      for (let at = 0; at < Math.max(x.length, y.length); at++) walk(`${path}[${at}]`, x[at], y[at]);
    } else if (isJsonObject(x) && isJsonObject(y)) {
      for (const key of new Set([...Object.keys(x), ...Object.keys(y)]))
        walk(pathTo(path, key), own(x, key), own(y, key));
    } else if (JSON.stringify(a) !== JSON.stringify(b)) {
      changes.push({ path, a, b });
    }
  }
  walk("", a, b);
  return changes;
}

function emptied(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? [] : undefined;
  return isJsonObject(value) && Object.keys(value).length > 0 ? {} : undefined;
}

function own(object: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

function pathTo(path: string, key: string): string {
  if (!/^[\p{L}_][\p{L}\d_-]*$/u.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path === "" ? key : `${path}.${key}`;
}

const context = 40;
const longestChange = 600;

/** Cuts a text into what comes before the words that differ from another's, those words, and what comes after. */
export function excerpt(text: string, other: string): [before: string, changed: string, after: string] {
  const shortest = Math.min(text.length, other.length);
  let head = 0;
  while (head < shortest && text[head] === other[head]) head++;
  let tail = 0;
  while (tail < shortest - head && text.at(-1 - tail) === other.at(-1 - tail)) tail++;
  // Half a word is hard to read, and half a surrogate pair is no character.
  const inWord = (character = "") => /[\p{L}\p{N}\p{Cs}]/u.test(character);
  for (let n = 0; n < context && inWord(text[head - 1]); n++) head--;
  for (let n = 0; n < context && inWord(text[text.length - tail]); n++) tail--;

  const end = text.length - tail;
  const changed = text.slice(head, end);
  return [
    (head > context ? "…" : "") + text.slice(Math.max(0, head - context), head),
    changed.length > longestChange ? `${changed.slice(0, longestChange)}…` : changed,
    text.slice(end, end + context) + (tail > context ? "…" : ""),
  ];
}
