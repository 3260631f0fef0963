import type { Path } from "./model";

const maxFlows = 100; // the server's limit

/** Whether a flow is of a segment, or lies inside it. The delimiter keeps iteration_1 from matching iteration_10. */
export function isWithin(flow: string, segment: string): boolean {
  return flow.startsWith(`${segment}(`) || flow.startsWith(`${segment}>`);
}

/** The indexes of the items on a flow's last so many levels, from the outside in. */
export function innerItems(flow: string, levels: number): number[] {
  const names = levels > 0 ? flow.split(">").slice(-2 * levels) : [];
  return [...names.join(">").matchAll(/for_each:[^>]+>iteration_(\d+)/g)].map((match) => Number(match[1]));
}

export function passFlow(segment: string, pass: number): string {
  return `${segment}(${pass})`;
}

/**
 * The flows that ask for a path as it stands, whatever happens later, and for one more flow. If that is the choice of
 * a selector, give its segment: the selectors inside it return to their defaults.
 */
export function flowsFor(path: Path, wanted?: string, segment?: string): string[] {
  const withPasses = new Set(path.selectors.map((selector) => selector.segment));
  const kept = path.scopes
    .filter((scope) => scope.branch === undefined || withPasses.has(scope.segment))
    .map((scope) => scope.flowID)
    .filter((flow) => segment === undefined || !isWithin(flow, segment));
  // Outer flows go last, and so win: a flow inside a carried step names an earlier pass than the chosen one.
  const depth = (flow: string) => flow.split(">").length;
  const flows = [...new Set(wanted ? [...kept, wanted] : kept)].sort((a, b) => depth(b) - depth(a));
  return flows.filter((flow) => !isImplied(flow, flows)).slice(-maxFlows);
}

function isImplied(flow: string, flows: string[]): boolean {
  const segment = flow.slice(0, flow.lastIndexOf("("));
  const inner = flows.filter((other) => other !== flow && isWithin(other, segment));
  return inner.length > 0 && inner.every((other) => other.startsWith(`${flow}>`));
}
