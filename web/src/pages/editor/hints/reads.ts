import { holesOf, quoted, spelledText } from "../inspector/data/syntax";
import type { Evaluated } from "../source/expressions";

/** A chain of constant members that an expression reads, such as [steps, review, output, decision]. */
export interface Read {
  chain: string[];
  /** The texts that it is compared with. */
  compared: string[];
}

const string = `(?:${quoted.source})`;
const member = String.raw`\??\.(\w+)|(?:\?\.)?\[\s*["']([^"'\\]*)["']\s*\]`;
const chain = String.raw`(?<![\w.$#])(?<root>trigger|vars|steps|previous)(?<members>(?:${member})+)`;
const comparison = String.raw`(?<compared>\s*[!=]=\s*${string}(?!\s*\+)|\s+(?:not\s+)?in\s*\[(?:\s*${string}\s*,?)+\])`;
// A string is matched too, so that nothing inside one is.
const reading = new RegExp(`${chain}${comparison}?|${string}`, "gs");
const members = new RegExp(member, "g");

export function readsIn({ value, bare }: Evaluated): Read[] {
  const expressions = bare ? [value] : holesOf(value).map(({ expression }) => expression);
  return expressions.flatMap((expression) =>
    [...expression.matchAll(reading)].flatMap(({ groups: { root, members: rest = "", compared = "" } = {} }) => {
      if (!root) return [];
      return {
        chain: [root, ...[...rest.matchAll(members)].map(([, dotted, bracketed]) => dotted ?? bracketed ?? "")],
        compared: (compared.match(quoted) ?? []).flatMap((text) => spelledText(text) ?? []),
      };
    }),
  );
}
