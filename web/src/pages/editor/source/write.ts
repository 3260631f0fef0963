import { type Scalar, stringify } from "yaml";
import { isJsonObject } from "../../../api/json";
import { columnOf } from "./lines";
import type { Node, Source } from "./tree";

/** How an author writes, so that what is added looks like the rest. */
export interface Manner {
  json: boolean;
  indent: number;
  /** How far a dash stands in from its list's key. */
  listIndent: number;
}

export function mannerOf({ text, root }: Source): Manner {
  const nested = (node: Node, kind: Node["kind"]): number | undefined => {
    for (const { start, node: inner } of node.entries) {
      const first = node.kind === "map" && inner.kind === kind && !inner.flow && inner.entries[0];
      const found = first ? columnOf(text, first.start) - columnOf(text, start) : nested(inner, kind);
      if (found !== undefined) return found;
    }
  };
  const json = /^\s*\{\s*"/.test(text);
  const indent = (json ? /\n( +)"/.exec(text)?.[1]?.length : nested(root, "map")) ?? 2;
  return { json, indent, listIndent: nested(root, "list") ?? indent };
}

export function membersOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isJsonObject(value) ? Object.entries(value).filter(([, member]) => member !== undefined) : [];
}

// What YAML takes for the end of a line, or allows only as an escape.
const unprintable = /[^\t\n -~\u00a0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\u{10000}-\u{10ffff}]/gu;

function doubleQuoted(text: string): string {
  return JSON.stringify(text).replace(unprintable, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A value on one line. A string keeps the quotes that `style` names, and else has them only if it needs them. */
export function inline(value: unknown, inBrackets: boolean, style?: Scalar.Type): string {
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, true)).join(", ")}]`;
  if (isJsonObject(value)) {
    const pairs = membersOf(value).map(([key, member]) => `${inline(key, true)}: ${inline(member, true)}`);
    return `{${pairs.join(", ")}}`;
  }
  if (typeof value !== "string") return String(value ?? null);
  if (style === "QUOTE_DOUBLE" || /[\n\t]/.test(value) || value.search(unprintable) >= 0) return doubleQuoted(value);
  const plain =
    style !== "QUOTE_SINGLE" &&
    value !== "<<" &&
    !(inBrackets && /[,:?[\]{}]/.test(value)) &&
    stringify([value], { lineWidth: 0 }) === `- ${value}\n`;
  if (plain) return value;
  return style !== "QUOTE_SINGLE" && !/["\\]/.test(value) ? `"${value}"` : `'${value.replaceAll("'", "''")}'`;
}

/** A value within brackets, on a line that is indented by `column`. JSON takes several lines if `spread`. */
export function bracketed(value: unknown, manner: Manner, column: number, spread: boolean): string {
  if (!manner.json) return inline(value, true);
  return JSON.stringify(value, null, spread ? manner.indent : 0).replaceAll("\n", `\n${" ".repeat(column)}`);
}

/** An entry of a block that stands at `column`, without the indentation of its first line. */
export function blockEntry(key: string | number, value: unknown, manner: Manner, column: number): string {
  const isItem = typeof key === "number";
  return (isItem ? "-" : `${inline(key, true)}:`) + afterMark(value, isItem, manner, column);
}

/** What follows the colon or the dash of a block's entry. */
export function afterMark(value: unknown, isItem: boolean, manner: Manner, column: number): string {
  if (typeof value === "string" && suitsLiteral(value)) {
    const margin = " ".repeat(column + manner.indent);
    const lines = value.replace(/\n$/, "").split("\n");
    return ` |${value.endsWith("\n") ? "" : "-"}${lines.map((line) => `\n${line && margin}${line}`).join("")}`;
  }
  const members = membersOf(value);
  if (members.length === 0 || isShortList(value)) return ` ${inline(value, false)}`;
  const inner = column + (isItem ? 2 : Array.isArray(value) ? manner.listIndent : manner.indent);
  const newLine = `\n${" ".repeat(inner)}`;
  return (
    (isItem ? " " : newLine) + members.map(([key, member]) => blockEntry(key, member, manner, inner)).join(newLine)
  );
}

function suitsLiteral(text: string): boolean {
  return /^\S.*\n/.test(text) && /\S\n?$/.test(text) && text.search(unprintable) < 0;
}

function isShortList(value: unknown): boolean {
  const isWord = (item: unknown) => membersOf(item).length === 0 && !isJsonObject(item) && !/[\n{]/.test(String(item));
  return Array.isArray(value) && value.every(isWord) && inline(value, true).length <= 60;
}
