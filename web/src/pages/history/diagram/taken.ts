import { type Definition, type DiagramEdge, type PathIndex, type Step, textMember } from "../model";
import type { Line } from "./layout";

/** Whether the chosen path went along a line. */
export function isTaken(line: Line, index: PathIndex, definitions: Map<string, Definition>): boolean {
  const { way } = line;
  if (!way) return [line.source, line.target].every((key) => (index.scope(key)?.status ?? "skipped") !== "skipped");
  if (way.from === "") return index.scope(way.scope) !== undefined;

  const step = index.step(way.from);
  const exit = step && exitOf(step, definitions.get(way.from)?.edges ?? []);
  if (exit?.kind !== way.kind || exit.branch !== way.branch) return false;
  if (way.kind === "back") return true;
  if (way.to !== "") return index.step(way.to) !== undefined;
  const scope = index.scope(way.scope);
  return step?.status !== "failed" || (scope?.status === "succeeded" && index.isLastPass(scope));
}

/** The edge by which the token leaves a step, if it goes on at all. */
function exitOf(step: Step, edges: DiagramEdge[]): DiagramEdge | undefined {
  const of = (kind: DiagramEdge["kind"]) => edges.find((edge) => edge.kind === kind);
  switch (step.status) {
    case "skipped":
      return of("next");
    case "failed":
      return of("error") ?? of("next");
    case "succeeded": {
      const branch = textMember(step.output, "branch");
      return edges.find((edge) => edge.kind === "case" && edge.branch === branch) ?? of("back") ?? of("next");
    }
    default:
      return undefined;
  }
}
