import type { Step } from "../source";
import { hasOtherwise, waysOf } from "../source/jumps";
import { type Branch, textOf } from "../source/outline";

/** Whether a Conditional Split leads to the same place whatever it chooses. */
export function choosesInVain({ type, branches }: Step): boolean {
  const isEmpty = branches.every(({ steps, value }) => steps.length === 0 && value.next === undefined);
  return type === "conditional_split" && branches.length > 0 && isEmpty;
}

/** Whether every path from a Loop Back's target comes to it again, and it then always goes back. */
export function neverLetsGo({ type, value, scope, place }: Step): boolean {
  if (type !== "loop_back" || "if" in value || (value.on_error ?? "fail") !== "fail") return false;
  const from = scope.steps.findIndex(({ id }) => id === textOf(value.to));
  if (from < 0 || from >= place) return false;
  const between = waysOf(scope).slice(from, place);
  return between.every(({ exits }) => exits.every((exit) => exit <= place));
}

/** A condition's choice among known texts. */
export interface Choice {
  options: string[];
  compared: string[];
}

/** A last branch that is named for one option and has no condition, with the other options that end up in it. */
export function catchAll(step: Step, choices: Choice[]): { branch: Branch; caught: string[] } | undefined {
  const branch = step.branches.at(-1);
  if (!branch || !hasOtherwise(step)) return undefined;
  const about = choices.filter(({ options }) => options.includes(branch.id));
  const named = new Set([branch.id, ...about.flatMap(({ compared }) => compared)]);
  const caught = about[0]?.options.filter((option) => !named.has(option)) ?? [];
  return caught.length > 0 ? { branch, caught } : undefined;
}
