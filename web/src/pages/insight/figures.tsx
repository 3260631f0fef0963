import { Link } from "@tanstack/react-router";
import type { ComponentProps } from "react";
import type { Schemas } from "../../api/client";
import { formatCount, formatDuration } from "../../ui/format";
import type { Filters } from "../executions/filters";

export type Insight = Schemas["Insight"];
export type StepInsight = Schemas["StepInsight"];

/** A figure that leads to its executions. One without any is plain text. */
export function Figure({ filters, ...rest }: { filters: Filters | false } & Omit<ComponentProps<"a">, "ref">) {
  return filters ? <Link to="/executions" search={filters} {...rest} /> : <span {...rest} />;
}

/** A step's figures, each with the filters that find its executions. */
export function figuresOf(step: StepInsight, among: Filters) {
  const count = (value: number, filters: Filters) => ({ text: formatCount(value), filters: value > 0 && filters });
  const took = (ms: number) => ({
    text: step.runs === 0 ? "–" : ms > 0 ? formatDuration(ms) : "<1 ms",
    filters: step.runs > 0 && { ...among, step: step.step, took: ms > 0 ? `${ms}ms` : undefined },
  });
  return {
    runs: count(step.runs, { ...among, step: step.step }),
    failed: count(step.failed, { ...among, failedStep: step.step }),
    median: took(step.medianMs),
    p95: took(step.p95Ms),
    waiting: count(step.waiting, { workflow: among.workflow, version: among.version, waitingStep: step.step }),
    passes: (step.passes ?? []).map((loops, at) =>
      count(loops, at > 0 ? { ...among, step: step.step, passes: String(at + 1) } : { ...among, step: step.to }),
    ),
  };
}

/** "1.4": how many passes the loop of a Loop Back takes on average. */
export function meanPasses({ passes = [] }: StepInsight): string | undefined {
  const [loops] = passes;
  if (!loops) return undefined;
  const mean = passes.reduce((sum, count) => sum + count) / loops;
  // The server tells no more than 20 passes apart.
  return `${Math.round(mean * 10) / 10}${passes.length >= 20 ? "+" : ""}`;
}
