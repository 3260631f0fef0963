import type { Path } from "../contract";
import { set } from "./edit";
import { splice } from "./lines";
import { freeName, listOf, stepAt, stepsOf, textOf } from "./outline";
import { entriesAlong, read, startsWith, valueAt } from "./tree";
import { membersOf } from "./write";

type Rewrite = (expression: string) => string;

const quoted = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/.source;
const escaped = (text: string) => text.replace(/[^\w\s]/g, "\\$&");
/** A pattern for reading a member, with a dot or with brackets. */
const member = (name: string) =>
  String.raw`(?:\s*\??\.\s*${escaped(name)}(?!\w)|(?:\?\.)?\[\s*["']${escaped(name)}["']\s*\])`;
const results = String.raw`(?<![\w.$#])(?:steps|previous)`;

/** Rewrites what matches a pattern, unless that is within a string. */
function rewriting(pattern: string, rewrite: (match: string) => string): Rewrite {
  const either = new RegExp(`(${pattern})|${quoted}`, "gs");
  return (expression) => expression.replace(either, (match, found?: string) => (found ? rewrite(match) : match));
}

function withLastMember(chain: string, from: string, to: string): string {
  return chain.replace(new RegExp(`${member(from)}$`), (access) => {
    const dot = access.includes("?.") ? "?." : "";
    return /^[a-z_]\w*$/i.test(to) && !access.endsWith("]") ? `${dot || "."}${to}` : `${dot}[${JSON.stringify(to)}]`;
  });
}

/** An expression ends at the first }} outside its strings and braces. */
function inTemplate(template: string, rewrite: Rewrite): string {
  const start = template.indexOf("${{") + 3;
  if (start < 3) return template;
  let [end, depth] = [template.length, 0];
  for (const { 0: token, index } of template.slice(start).matchAll(new RegExp(`${quoted}|[{}]`, "gs"))) {
    depth += token === "{" ? 1 : token === "}" ? -1 : 0;
    if (depth >= 0) continue;
    end = start + index;
    break;
  }
  return template.slice(0, start) + rewrite(template.slice(start, end)) + inTemplate(template.slice(end), rewrite);
}

/** Rewrites every expression that lies within a path. */
function inExpressions(text: string, within: Path, rewrite: Rewrite): string {
  function visit(value: unknown, path: Path, mayBeBare: boolean) {
    for (const [key, inner] of membersOf(value)) visit(inner, [...path, key], false);
    if (typeof value !== "string") return;
    const change = mayBeBare && !/^\s*\$\{\{/.test(value) ? rewrite : (text: string) => inTemplate(text, rewrite);
    if (change(value) === value) return;
    const node = entriesAlong(read(text).root, path)[path.length - 1]?.node;
    // A text that the author folded over several lines stays so.
    const folded = node?.style === "BLOCK_FOLDED" && splice(text, node, change(text.slice(node.start, node.end)));
    text = set(folded || text, path, change(value));
  }
  const parts = stepsOf(text).flatMap((step) => [step.path, ...step.branches.map(({ path }) => path)]);
  for (const part of [[], ...parts].filter((path) => startsWith(path, within))) {
    for (const key of ["if", "when", "items", "with", "label", "output"]) {
      visit(valueAt(text, [...part, key]), [...part, key], ["if", "when", "items"].includes(key));
    }
  }
  return text;
}

/** Has the jumps and the expressions within a path name another step. */
export function redirect(text: string, within: Path, from: string, to: string): string {
  const parts = stepsOf(text).flatMap((step) => [step, ...step.branches]);
  for (const { path, value } of parts.filter(({ path }) => startsWith(path, within))) {
    for (const key of ["next", "on_error", "to"]) if (value[key] === from) text = set(text, [...path, key], to);
  }
  const reads = `${results}${member(from)}|["']${escaped(from)}["'](?=\\s+(?:not\\s+)?in\\s+${results}(?![\\w.?[]))`;
  const renamed = (match: string) => (/^["']/.test(match) ? match.replace(from, to) : withLastMember(match, from, to));
  return inExpressions(text, within, rewriting(reads, renamed));
}

/** Gives a step another id. What named it follows, unless the old id was another step's too. */
export function renameStep(text: string, path: Path, id: string): string {
  const step = stepAt(text, path);
  if (!step || step.id === id) return text;
  const renamed = set(text, [...path, "id"], id);
  const wasItsOwn = step.id === step.key && !stepsOf(renamed).some((other) => other.id === step.id);
  return wasItsOwn ? redirect(renamed, [], step.id, id) : renamed;
}

/** Gives a branch another id, also in its siblings' `needs` and where its gateway's output is read. */
export function renameBranch(text: string, path: Path, id: string): string {
  const gateway = stepAt(text, path.slice(0, -2));
  const from = textOf(valueAt(text, [...path, "id"]));
  text = set(text, [...path, "id"], id);
  if (!gateway || !from || gateway.branches.filter((branch) => branch.id === from).length > 1) return text;
  for (const { path, value } of gateway.branches) {
    const at = listOf(value.needs).indexOf(from);
    if (at >= 0) text = set(text, [...path, "needs", at], id);
    else if (value.needs === from) text = set(text, [...path, "needs"], id);
  }
  const output = results + member(gateway.id) + member("output");
  if (gateway.type === "split") {
    const status = output + member("branches") + member(from);
    return inExpressions(
      text,
      [],
      rewriting(status, (match) => withLastMember(match, from, id)),
    );
  }
  const [chosen, name] = [output + member("branch"), `["']${escaped(from)}["']`];
  const compared = String.raw`(?<=${chosen}\s*(?:[!=]=\s*|(?:not\s+)?in\s*\[[^\]]*))${name}|${name}(?=\s*[!=]=\s*${chosen})`;
  return inExpressions(
    text,
    [],
    rewriting(compared, () => JSON.stringify(id)),
  );
}

/** Sets a step's title. An id that the editor made up, such as task_1, is then made from the title. */
export function retitle(text: string, path: Path, title: string): string {
  const step = stepAt(text, path);
  const titled = set(text, [...path, "title"], title || undefined);
  const words = title
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .toLowerCase()
    .match(/[a-z][a-z\d]*|(?<=[a-z].*)\d+/g);
  if (!step || !words || step.id.replace(/_\d+$/, "") !== step.type || step.id === step.type) return titled;
  const others = stepsOf(text).map(({ id }) => id);
  return renameStep(titled, path, freeName(words.slice(0, 4).join("_").slice(0, 48), others));
}
