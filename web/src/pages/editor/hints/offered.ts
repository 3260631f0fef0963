import { nameOf } from "../canvas/changes";
import type { Path } from "../contract";
import type { Catalogue, PartType } from "../inspector/catalogue";
import { isTemplate } from "../inspector/data/syntax";
import { type Step, startsWith, stepsOf, valueAt } from "../source";
import { listOf, textOf } from "../source/outline";
import { childOf } from "../source/tree";

/** What a draft settles about a value. */
export interface Offered {
  /** What people call it. */
  name: string;
  /** All the texts that it can be. */
  options?: string[];
  member?: (name: string) => Found;
}

/** A value; or why it is not what its reader expects; or nothing, if only a run can tell. */
export type Found = Offered | string | undefined;

export function follow(found: Found, members: string[]): Found {
  return members.reduce((found, name) => (typeof found === "object" ? found.member?.(name) : found), found);
}

const absent = (why: string) => `${why}, so it reads as empty.`;

function optionsIn(list: unknown): string[] | undefined {
  return Array.isArray(list) && !list.some(isTemplate) ? list.map(textOf) : undefined;
}

function withFields(name: string, fields: unknown): Offered {
  const isComputed = (field: unknown) => isTemplate(field) || isTemplate(childOf(field, "name"));
  if ([fields].flat().some(isComputed)) return { name };
  return {
    name,
    member(wanted) {
      const field = listOf(fields).find((field) => childOf(field, "name") === wanted);
      if (!field) return absent(`${name} has no field “${wanted}”`);
      return { name: `“${textOf(childOf(field, "title")) || wanted}”`, options: optionsIn(childOf(field, "options")) };
    },
  };
}

const memberOf = (type: PartType | undefined, name: string) => type?.output.members?.find((each) => each.name === name);

export function triggerOf(text: string, catalogue: Catalogue): Offered | undefined {
  const name = "the trigger";
  const [kind, fields] = ["type", "fields"].map((key) => valueAt(text, ["trigger", key]));
  if (kind === "form" || listOf(fields).length > 0) return withFields(name, fields);
  // By hand, and without fields, it takes any JSON.
  const type = catalogue.triggers.find(({ type, output }) => type === kind && output.members);
  return (
    type && { name, member: (wanted) => (memberOf(type, wanted) ? undefined : absent(`${name} gives no “${wanted}”`)) }
  );
}

export function outputOf(step: Step, catalogue: Catalogue): Offered {
  const name = `“${nameOf(step)}”`;
  const type = catalogue.steps.find(({ type }) => type === step.type);
  const param = (name: string) => childOf(step.value.with, name);
  const ids = step.branches.map(({ id }) => id);
  function member(wanted: string): Found {
    const lacking = absent(`${name} gives no “${wanted}”`);
    if (step.type === "set") return param(wanted) === undefined ? lacking : undefined;
    const known = memberOf(type, wanted);
    // Parameters may add members. One that belongs to another type is left from a change of type.
    if (!known)
      return type?.output.type && catalogue.steps.some((other) => memberOf(other, wanted)) ? lacking : undefined;
    if (wanted === "values" && step.type === "task") return withFields(name, param("fields"));
    if (wanted === "branches" && step.type === "split")
      return { name, member: (id) => (ids.includes(id) ? undefined : absent(`${name} has no branch “${id}”`)) };
    const own = wanted === "decision" ? param("decisions") : wanted === "branch" ? ids : undefined;
    return { name: `the ${wanted} of ${name}`, options: own === undefined ? known.options : optionsIn(own) };
  }
  return { name, member };
}

/** The variables, as the expression at a path finds them. */
export function variablesAt(text: string, path: Path): Offered {
  const steps = stepsOf(text);
  const reader = steps.findLastIndex((step) => startsWith(path, step.path));
  const earlier = new Set(path[0] === "output" ? steps : steps.slice(0, Math.max(reader, 0)));
  const around = (writer: Step) => steps.filter((step) => step !== writer && startsWith(writer.path, step.path));
  const holdsReader = (step: Step) => startsWith(path, step.path) && path[step.path.length] !== "items";
  const loopThatKeeps = (writer: Step) => around(writer).find((step) => step.body && !holdsReader(step));
  // What stands later may run earlier: in a loop's body, in a branch that is needed, or in the last pass.
  const mayRunBefore = (writer: Step) =>
    earlier.has(writer) ||
    around(writer).some((step) => step.type !== "conditional_split" && holdsReader(step)) ||
    steps.some(({ type }) => type === "loop_back");

  function member(wanted: string): Found {
    const writers = steps.filter(({ type, value }) => type === "set" && childOf(value.with, wanted) !== undefined);
    const last = writers.findLast((writer) => earlier.has(writer));
    const loop = last && loopThatKeeps(last);
    if (loop) return `a change to “${wanted}” stays inside “${nameOf(loop)}”. Hand it out as that loop's output.`;
    const isSet =
      valueAt(text, ["vars", wanted]) !== undefined ||
      writers.some((writer) => mayRunBefore(writer) && !loopThatKeeps(writer));
    return isSet ? undefined : absent(`no variable “${wanted}” is set before this`);
  }
  return { name: "the variables", member };
}
