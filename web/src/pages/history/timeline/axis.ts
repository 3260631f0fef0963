import type { Step } from "../model";

/** The stretch of time that the bars share, in milliseconds. */
export interface Axis {
  start: number;
  length: number;
}

/** Spans the chosen pass. Carried steps are left out, or an old pass would squeeze this one into a sliver. */
export function axisOf(steps: Step[], now: number): Axis {
  const own = steps.filter((step) => !step.carried);
  if (own.length === 0) return { start: now, length: 0 };
  const start = Math.min(...own.map((step) => Date.parse(step.startedAt)));
  const end = Math.max(start, ...own.map((step) => (step.finishedAt ? Date.parse(step.finishedAt) : now)));
  return { start, length: end - start };
}

/** Where a step lies on the axis, as fractions of it. One that is under way reaches its end. */
export function barOf(step: Step, axis: Axis): { left: number; width: number } {
  const at = (time: string) => (Date.parse(time) - axis.start) / Math.max(axis.length, 1);
  const left = at(step.startedAt);
  return { left, width: (step.finishedAt ? at(step.finishedAt) : 1) - left };
}
