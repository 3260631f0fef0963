import type { Schemas } from "../../../api/client";
import { type Definition, type PathIndex, type Scope, type Step, scopeKey, textMember } from "../model";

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
  for (const branch of definition.branches ?? []) {
    conditions.push(...branchCondition(branch, index.scope(scopeKey({ gateway: step.step, branch: branch.id }))));
  }
  return conditions;
}

export function branchCondition({ id, when }: Schemas["DiagramBranch"], scope: Scope | undefined): Condition[] {
  if (!when) return [];
  const condition: Condition = { lead: `${id} if`, text: when };
  // A skipped branch has an error if a failure, and not its condition, kept it from starting.
  if (scope?.status === "skipped") condition.verdict = scope.error ? "Not checked" : "No";
  else if (scope && scope.status !== "cancelled" && scope.error?.code !== "expression") condition.verdict = "Yes";
  return [condition];
}
