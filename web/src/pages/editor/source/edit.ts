import { isJsonObject } from "../../../api/json";
import type { Path } from "../contract";
import { commentAbove, lostComments } from "./comments";
import { addToBlock, addToFlow, linesOf, removeFromBlock, removeFromFlow, rewriteInBlock } from "./entries";
import { columnOf, indentOf, leadsLine, lineOn, shifted, splice } from "./lines";
import { placeOfKey } from "./order";
import {
  childOf,
  type Entry,
  entriesAlong,
  holdsAnchor,
  type Node,
  read,
  samePath,
  startsWith,
  valueAt,
  withScalar,
} from "./tree";
import { blockEntry, bracketed, inline, mannerOf, membersOf } from "./write";

// Every edit rewrites as little of the text as it can, and leaves a text that is not YAML as it is.

function locate(text: string, path: Path) {
  const { root } = read(text);
  const along = entriesAlong(root, path);
  const nodes = [root, ...along.map(({ node }) => node)];
  return {
    found: along.length === path.length,
    /** As much of the path as is written out, and the entry and the node at its end. */
    reached: path.slice(0, along.length),
    entry: along.at(-1),
    node: nodes.at(-1) as Node,
    parent: nodes.at(-2),
    inBrackets: nodes.slice(0, -1).some(({ flow }) => flow),
  };
}

function same(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) !== Array.isArray(b) || isJsonObject(a) !== isJsonObject(b)) return false;
  if (!Array.isArray(a) && !isJsonObject(a)) return JSON.stringify(a) === JSON.stringify(b);
  const members = membersOf(a);
  return members.length === membersOf(b).length && members.every(([key, member]) => same(member, childOf(b, key)));
}

/** Gives a path a value, making what leads to it. Of an object or a list, only what differs is written. Undefined removes. */
export function set(text: string, path: Path, value: unknown): string {
  if (value === undefined) return remove(text, path);
  if (read(text).error || same(valueAt(text, path), value)) return text;
  const { found, reached, node } = locate(text, path);
  if (!found) {
    const [key, ...rest] = path.slice(reached.length) as [Entry["key"], ...Path];
    if (node.entries.length === 0 || (node.kind === "list" && typeof key === "string")) {
      return replace(text, reached, changed(node.value, [key, ...rest], value));
    }
    const member = changed(childOf(node.value, key), rest, value);
    if (node.kind === "list") return add(text, reached, node.entries.length, key, member);
    return add(text, reached, placeOfKey(reached, node, String(key)), String(key), member);
  }
  if (node.entries.length === 0 || membersOf(value).length === 0) return replace(text, path, value);
  if (node.kind === "list") return Array.isArray(value) ? setItems(text, path, value) : replace(text, path, value);
  return isJsonObject(value) ? setMembers(text, path, value) : replace(text, path, value);
}

function setMembers(text: string, path: Path, value: Record<string, unknown>): string {
  const old = valueAt(text, path);
  const gone = membersOf(old).filter(([key]) => childOf(value, key) === undefined);
  const fresh = membersOf(value).filter(([key]) => childOf(old, key) === undefined);
  if (gone[0] && fresh[0] && gone.length + fresh.length === 2 && same(gone[0][1], fresh[0][1])) {
    text = renameKey(text, [...path, gone[0][0]], String(fresh[0][0]));
  }
  for (const [key, member] of membersOf(value)) text = set(text, [...path, key], member);
  return gone.reduce((text, [key]) => remove(text, [...path, key]), text);
}

function setItems(text: string, path: Path, items: unknown[]): string {
  const old = valueAt(text, path) as unknown[];
  let kept = 0; // at the end of both
  while (kept < Math.min(old.length, items.length) && same(old.at(-1 - kept), items.at(-1 - kept))) kept++;
  for (const [at, item] of items.slice(0, items.length - kept).entries()) {
    text = (at < old.length - kept ? set : insert)(text, [...path, at], item);
  }
  for (let surplus = old.length - items.length; surplus > 0; surplus--) {
    text = remove(text, [...path, items.length - kept]);
  }
  return text;
}

/** A copy of a value, with another at a path. */
function changed(within: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const member = changed(childOf(within, key), rest, value);
  if (typeof key === "string") return { ...(isJsonObject(within) ? within : {}), [key]: member };
  return (Array.isArray(within) ? within : []).toSpliced(key, 1, ...(member === undefined ? [] : [member]));
}

/** Gives the key at the end of a path another name, in its place. The name must be free. */
export function renameKey(text: string, path: Path, name: string): string {
  const { found, entry } = locate(text, path);
  const holder = path.slice(0, -1);
  if (read(text).error || valueAt(text, path) === undefined || valueAt(text, [...holder, name]) !== undefined)
    return text;
  if (!found || !entry) return remove(set(text, [...holder, name], valueAt(text, path)), path);
  const written = bracketed(name, mannerOf(read(text)), 0, false);
  return splice(text, { start: entry.start, end: entry.mark }, `${written}:`);
}

function add(text: string, path: Path, at: number, key: Entry["key"], value: unknown): string {
  const { node } = locate(text, path);
  return (node.flow ? addToFlow : addToBlock)(text, node, at, key, value, mannerOf(read(text)));
}

/** Writes a value anew. */
function replace(text: string, path: Path, value: unknown): string {
  const manner = mannerOf(read(text));
  const { entry, node, inBrackets } = locate(text, path);
  if (!entry) {
    const block = membersOf(value).map(([key, member]) => blockEntry(key, member, manner, 0));
    const written = manner.json ? bracketed(value, manner, 0, true) : block.join("\n") || inline(value, false);
    return node.start < node.end
      ? splice(text, node, written)
      : splice(text, node, `${/[^\n]$/.test(text) ? "\n" : ""}${written}\n`);
  }
  const isScalar = !Array.isArray(value) && !isJsonObject(value);
  const onItsLine = node.kind === "scalar" && node.start < node.end && !node.tagged && !node.style?.startsWith("BLOCK");
  if (onItsLine && isScalar && (inBrackets || !String(value).includes("\n"))) {
    // Quotes go when the need for them does. Those that were never needed are the author's choice.
    const isPlain = (text: unknown) => inline(text, inBrackets) === text;
    const style = isPlain(value) && !isPlain(node.value) ? undefined : node.style;
    return withScalar(read(text), node, manner.json ? JSON.stringify(value) : inline(value, inBrackets, style), value);
  }
  const freed = withoutAliases(text, (alias) => isWithin(alias.origin, entry) && !isWithin(alias.start, entry));
  if (freed !== text) return replace(freed, path, value);
  const isItem = typeof entry.key === "number";
  if (inBrackets) {
    const written = bracketed(value, manner, indentOf(lineOn(text, entry.start)), leadsLine(text, entry.start));
    const gap = isItem ? "" : text[entry.mark - 1] === ":" ? " " : ": ";
    return splice(text, { start: entry.mark, end: node.end }, gap + written);
  }
  return rewriteInBlock(text, entry, value, manner);
}

function isWithin(offset: number | undefined, { start, node }: Entry): boolean {
  return offset !== undefined && offset >= start && offset <= node.end;
}

/** Writes out the values of some aliases, which are about to lose their anchors. */
function withoutAliases(text: string, isDoomed: (alias: Node) => boolean): string {
  const aliases = (node: Node, path: Path): Path[] =>
    node.kind === "alias" && isDoomed(node)
      ? [path]
      : node.entries.flatMap(({ key, node }) => aliases(node, [...path, key]));
  const doomed = text.includes("*") ? aliases(read(text).root, []) : [];
  return doomed.reduce((text, path) => replace(text, path, locate(text, path).node.value), text);
}

/** Puts comments above the entry at a path, unless the text would then say something else. */
function withComments(text: string, path: Path, comments: string[]): string {
  if (comments.length === 0) return text;
  const commented = commentAbove(text, locate(text, path).entry?.start ?? 0, comments);
  return !read(commented).error && same(read(commented).value, read(text).value) ? commented : text;
}

/**
 * Removes a key or an item. A mapping or a list that had no other stays, empty.
 * A key leaves its comments behind, since a form removes one that is being retyped.
 */
export function remove(text: string, path: Path): string {
  const rest = removeEntry(text, path);
  const lost = typeof path.at(-1) === "string" && rest !== text ? lostComments(text, rest) : [];
  return lost.length > 0 ? removeEntry(withComments(text, path, lost), path) : rest;
}

function removeEntry(text: string, path: Path): string {
  if (read(text).error || path.length === 0 || valueAt(text, path) === undefined) return text;
  const { found, reached, entry, node, parent } = locate(text, path);
  if (!found || !entry || !parent) {
    // It comes by an alias or a merge, whose other users keep it.
    const rest = path.slice(reached.length);
    const isInner = node.kind === "map" && rest.length > 1;
    const [holder, below] = isInner ? [[...reached, ...rest.slice(0, 1)], rest.slice(1)] : [reached, rest];
    return (isInner ? set : replace)(text, holder, changed(valueAt(text, holder), below, undefined));
  }
  const freed = withoutAliases(text, (alias) => isWithin(alias.origin, entry) && !isWithin(alias.start, entry));
  if (freed !== text) return removeEntry(freed, path);
  const at = parent.entries.indexOf(entry);
  if (parent.entries.length > 1) {
    const rest = (parent.flow ? removeFromFlow : removeFromBlock)(text, parent, at);
    return parent.kind === "map" && parent.entries.some(({ key }) => key === "<<") ? removeEntry(rest, path) : rest;
  }
  return replace(text, path.slice(0, -1), parent.kind === "list" ? [] : {});
}

/** Puts an item into a list, at the index that ends the path. A list that is missing is made. */
export function insert(text: string, path: Path, value: unknown): string {
  if (read(text).error) return text;
  const [list, at] = [path.slice(0, -1), Number(path.at(-1))];
  const { found, node } = locate(text, list);
  if (found && node.kind === "list" && node.entries.length > 0) {
    return add(text, list, Math.min(at, node.entries.length), at, value);
  }
  const items = valueAt(text, list);
  return set(text, list, (Array.isArray(items) ? items : []).toSpliced(at, 0, value));
}

/** Where a path leads once an item has been put in (by 1) or taken out (by -1) at another. */
export function pathAfter(path: Path, item: Path, by: 1 | -1): Path {
  const depth = item.length - 1;
  const [index, at] = [path[depth], Number(item[depth])];
  const follows = typeof index === "number" && startsWith(path, item.slice(0, -1)) && index >= at + (by < 0 ? 1 : 0);
  return follows ? path.with(depth, index + by) : path;
}

/** Copies an item, as it is written and with its comments, to where `insert` would put it. */
export function copy(text: string, from: Path, to: Path): string {
  // A second anchor of the same name would take over the aliases after it.
  return holdsAnchor(locate(text, from).node) ? insert(text, to, valueAt(text, from)) : copyLines(text, from, to);
}

function copyLines(text: string, from: Path, to: Path): string {
  const value = valueAt(text, from);
  if (read(text).error || value === undefined) return text;
  const source = locate(text, from);
  const inserted = insert(text, to, value);
  const target = locate(inserted, to);
  const [original, twin] = [blockLines(text, source), blockLines(inserted, target)];
  if (!original || !twin) return inserted;
  const lines = shifted(text.slice(original.start, original.end), twin.column - original.column);
  const verbatim = splice(inserted, twin, lines);
  // Anchors and aliases may mean something else in another place.
  return !read(verbatim).error && same(read(verbatim).value, read(inserted).value) ? verbatim : inserted;
}

function blockLines(text: string, { found, entry, parent }: ReturnType<typeof locate>) {
  if (!found || !entry || !parent || parent.flow || !leadsLine(text, entry.start)) return undefined;
  return { ...linesOf(text, parent, parent.entries.indexOf(entry)), column: columnOf(text, entry.start) };
}

/** Moves an item with its comments. `to` is where `insert` would put it, while it is still in its old place. */
export function move(text: string, from: Path, to: Path): string {
  if (startsWith(to, from) || samePath(pathAfter(to, from, -1), from) || valueAt(text, from) === undefined) return text;
  const moved = remove(copyLines(text, from, to), pathAfter(from, to, 1));
  // Into or out of brackets, it is written anew.
  return withComments(moved, pathAfter(to, from, -1), lostComments(text, moved));
}
