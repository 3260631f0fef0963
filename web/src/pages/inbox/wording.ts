import type { Schemas } from "../../api/client";
import { inWords } from "../../ui/fields/values";

export type Task = Schemas["Task"];
export type Entry = Schemas["TaskEntry"];

const verbs = new Map([
  ["approved", "Approve"],
  ["rejected", "Reject"],
  ["signed", "Sign"],
  ["declined", "Decline"],
]);

/** Whether a decision is one of the usual ways to say no. */
export function isRefusal(decision: string): boolean {
  return decision === "rejected" || decision === "declined";
}

/** What a decision's button says. */
export function verbOf(decision: string): string {
  return verbs.get(decision) ?? inWords(decision);
}

const lists = { and: new Intl.ListFormat("en"), or: new Intl.ListFormat("en", { type: "disjunction" }) };

export function namesOf(names: string[] = [], joint: keyof typeof lists = "and"): string {
  return names.length > 0 ? lists[joint].format(names) : "the administrators";
}

/** What a task is about, from the widest to the narrowest. */
export function whereaboutsOf({ context, workflow }: Task): string {
  return [context.workflowTitle || workflow, context.runTitle, ...context.items].filter(Boolean).join(" › ");
}

/**
 * Names a pass among others of the same step: "Pass 2", or "Pass 2.1" where two scopes repeat. A scope that is
 * in its first pass in all of them is left out. It gives "" if that leaves none.
 */
export function passName(passes: number[], among: number[][] = [passes]): string {
  const telling = passes.filter((_, depth) => among.some((other) => other[depth] !== 1));
  return telling.length > 0 ? `Pass ${telling.join(".")}` : "";
}
