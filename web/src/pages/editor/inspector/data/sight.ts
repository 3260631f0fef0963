import type { Schemas } from "../../../../api/client";
import { asTemplate, holesOf, readingOf, soleExpression, spelledText } from "./syntax";

export type Datum = Schemas["Datum"];

/** A datum, with the titles that lead to it. */
export interface Entry extends Datum {
  label: string;
}

/** What can be read at one place. */
export interface Sight {
  /** Undefined until the server has answered. */
  roots?: Datum[];
  entries: Entry[];
  /** Finds what an expression reads, however it guards against null. */
  find: (expression: string) => Entry | undefined;
}

const unguarded = (expression: string) => expression.replace(/\?\.(?=\[)|\?(?=\.)| \?\? \[\]/g, "");

const sights = new WeakMap<Datum[], Sight>();
const blind: Sight = { entries: [], find: () => undefined };

export function sightOf(roots: Datum[] | undefined): Sight {
  if (!roots) return blind;
  const known = sights.get(roots);
  if (known) return known;
  const flatten = (data: Datum[], above: string): Entry[] =>
    data.flatMap((datum) => {
      const label = above + datum.title;
      return [{ ...datum, label }, ...flatten(datum.members ?? [], `${label} › `)];
    });
  const entries = flatten(roots, "");
  const byExpression = new Map(entries.map((entry) => [unguarded(entry.expression), entry]));
  const sight = { roots, entries, find: (expression: string) => byExpression.get(unguarded(expression)) };
  sights.set(roots, sight);
  return sight;
}

/** What people call an expression, if it only reads something that is in sight. */
export function labelOf(expression: string, sight: Sight): string | undefined {
  const { source = expression, fallback } = readingOf(expression) ?? {};
  const label = sight.find(source)?.label;
  if (!label || fallback === undefined || fallback === '""') return label;
  const text = spelledText(fallback);
  return `${label}, or ${text === undefined ? (sight.find(fallback)?.label ?? fallback) : `“${text}”`}`;
}

/** Gives an empty text as the default of each hole that may be null. Amid text, a null fails the step. */
export function guarded(template: string, sight: Sight): string {
  if (soleExpression(template) !== undefined) return template;
  return holesOf(template).reduceRight((text, { from, to, expression }) => {
    const entry = expression.includes("??") ? undefined : sight.find(expression);
    return entry?.optional ? text.slice(0, from) + asTemplate(`${entry.expression} ?? ""`) + text.slice(to) : text;
  }, template);
}

/** The entries whose labels hold every word, the nearest to a root first. */
export function search({ entries }: Sight, words: string): Entry[] {
  const sought = words.toLowerCase().split(/\s+/);
  const depth = ({ label }: Entry) => label.split(" › ").length;
  return entries
    .filter(({ label, expression }) => sought.every((word) => `${label} ${expression}`.toLowerCase().includes(word)))
    .toSorted((a, b) => depth(a) - depth(b));
}

export function holdsFiles({ type, members }: Datum): boolean {
  return type === "file" || (type === "list" && members?.at(-1)?.type === "file");
}
