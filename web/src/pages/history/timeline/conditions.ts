import { type Definition, type PathIndex, type Step, scopeKey, textMember } from "../model";

/** A condition's text and how it came out. One that may not have been evaluated to the end has no verdict. */
export interface Condition {
  lead: string;
  text: string;
  verdict?: "Yes" | "No" | "Not checked";
}

export function conditionsOf(step: Step, definition: Definition | undefined, index: PathIndex): Condition[] {
  if (!definition) return [];
  const conditions: Condition[] = [];
  if (definition.if) {
    const lead = step.type === "loop_back" ? "Go back if" : "Run if";
    // An expression error may be the condition's own, unless the step went on to start.
    const unsure = step.error?.code === "expression" && step.input === undefined && !step.inputPreview;
    conditions.push({
      lead,
      text: definition.if,
      verdict: unsure ? undefined : step.status === "skipped" ? "No" : "Yes",
    });
  }
  const cases = definition.edges.filter((edge) => edge.kind === "case");
  const chosen = cases.findIndex((edge) => edge.branch === textMember(step.output, "branch"));
  cases.forEach(({ branch, when }, place) => {
    const verdict = chosen < 0 || place < chosen ? "No" : place === chosen ? "Yes" : "Not checked";
    conditions.push({
      lead: when ? `${branch} if` : `${branch} otherwise`,
      text: when ?? "",
      verdict: step.status === "succeeded" ? verdict : undefined,
    });
  });
  for (const { id } of definition.branches ?? []) conditions.push(...branchCondition(definition, id, index));
  return conditions;
}

export function branchCondition(split: Definition, id: string, index: PathIndex): Condition[] {
  const when = split.branches?.find((branch) => branch.id === id)?.when;
  if (!when) return [];
  const scope = index.scope(scopeKey({ gateway: split.id, branch: id }));
  const condition: Condition = { lead: `${id} if`, text: when };
  if (scope?.status === "skipped") condition.verdict = isHeldBack(split, id, index) ? "Not checked" : "No";
  else if (scope && scope.status !== "cancelled" && scope.error?.code !== "expression") condition.verdict = "Yes";
  return [condition];
}

/** Whether a branch needs one that failed, directly or not. That skips it, whatever its condition would say. */
export function isHeldBack(split: Definition, id: string, index: PathIndex): boolean {
  const needsOf = (id: string) => split.branches?.find((branch) => branch.id === id)?.needs ?? [];
  const needed = new Set(needsOf(id));
  for (const branch of needed) for (const further of needsOf(branch)) needed.add(further);
  return [...needed].some((branch) => index.scope(scopeKey({ gateway: split.id, branch }))?.status === "failed");
}
