import type { Point } from "./arrange";
import type { Line } from "./layout";

/** A line's stroke and its arrow. */
export function Course({ line: { points, way } }: { line: Line }) {
  const tip = points.at(-1) as Point;
  const back = way?.kind === "back";
  return (
    <>
      <path className="line-course" d={back ? withRoundCorners(points) : withBends(points)} />
      <path className="line-tip" d={`M${tip.x} ${tip.y} ${back ? "l-6 -4 v8" : "l-4 -6 h8"} z`} />
    </>
  );
}

/** Downwards through the points, upright at each, and into the arrow's tip. */
function withBends(points: Point[]): string {
  return points
    .map(({ x, y }, at) => {
      const before = points[at - 1];
      if (!before) return `M${x} ${y}`;
      const end = at === points.length - 1 ? y - 6 : y;
      return `C${before.x} ${end} ${x} ${before.y} ${x} ${end}`;
    })
    .join(" ");
}

function withRoundCorners(points: Point[]): string {
  const towards = (from: Point, to: Point) => {
    const share = Math.min(0.5, 8 / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  return points
    .map((point, at) => {
      const [before, after] = [points[at - 1], points[at + 1]];
      if (!before) return `M${point.x} ${point.y}`;
      if (!after) return `L${point.x - 4} ${point.y}`;
      return `L${towards(point, before)} Q${point.x} ${point.y} ${towards(point, after)}`;
    })
    .join(" ");
}
