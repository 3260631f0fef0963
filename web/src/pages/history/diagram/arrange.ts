import { Graph, layout } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

/** From one box to another, by their places. Of two links at a box, the heavier is kept shorter and straighter. */
export interface Link {
  from: number;
  to: number;
  weight: number;
}

export interface Arrangement extends Size {
  boxes: Box[];
  /** For each link, the points that it passes on its way down. */
  routes: Point[][];
}

/** An edit leaves most of a diagram's scopes as they were, and arranging is what takes the time. */
const known = new Map<string, Arrangement>();

/** Sets boxes in rows so that every link leads downwards, and changes its course only between two rows. */
export function arrange(sizes: Size[], links: Link[], rowGap: number): Arrangement {
  const key = JSON.stringify([sizes.map(({ width, height }) => [width, height]), links, rowGap]);
  const arrangement = known.get(key) ?? arrangeAnew(sizes, links, rowGap);
  if (known.size >= 300) known.clear();
  known.set(key, arrangement);
  return arrangement;
}

function arrangeAnew(sizes: Size[], links: Link[], rowGap: number): Arrangement {
  if (sizes.length === 0) return { width: 0, height: 0, boxes: [], routes: [] };
  const graph = new Graph({ multigraph: true }).setGraph({ ranksep: rowGap, nodesep: 16, edgesep: 20 });
  for (const [place, { width, height }] of sizes.entries()) graph.setNode(`n${place}`, { width, height });
  const edges = links.map(({ from, to, weight }, place) => ({ v: `n${from}`, w: `n${to}`, name: `e${place}`, weight }));
  for (const edge of edges) graph.setEdge(edge, { weight: edge.weight });
  // Branches keep the order in which they were written.
  layout(graph, { disableOptimalOrderHeuristic: true });

  // Dagre centres a row's boxes on one line. They read better hung from its top.
  const centres = sizes.map((_, place) => graph.node(`n${place}`) as Box);
  const rows = [...new Set(centres.map(({ y }) => y))]
    .sort((a, b) => a - b)
    .map((middle) => {
      const height = Math.max(...centres.filter(({ y }) => y === middle).map((box) => box.height));
      return { middle, top: middle - height / 2, bottom: middle + height / 2 };
    });
  const rowOf = (y: number) => rows.findIndex((row) => row.middle === y);
  const boxes = centres.map(({ x, y, width, height }) => ({
    x: x - width / 2,
    y: rows[rowOf(y)]?.top ?? 0,
    width,
    height,
  }));

  const routes = edges.map((edge) => {
    const [source, target] = [graph.node(edge.v), graph.node(edge.w)] as [Box, Box];
    const { points } = graph.edge(edge) as { points: Point[] };
    const crossed = rows.slice(rowOf(source.y), rowOf(target.y) + 1);
    return crossed.flatMap((row, at) => {
      if (at === 0) return [row.top + source.height, row.bottom].map((y) => ({ x: source.x, y }));
      if (at === crossed.length - 1) return [{ x: target.x, y: row.top }];
      const x = points.find((point) => point.y === row.middle)?.x ?? target.x;
      return [row.top, row.bottom].map((y) => ({ x, y }));
    });
  });

  const spans = [...boxes.flatMap(({ x, width }) => [x, x + width]), ...routes.flat().map(({ x }) => x)];
  const by = { x: -spans.reduce((a, b) => Math.min(a, b)), y: 0 };
  return {
    width: spans.reduce((a, b) => Math.max(a, b)) + by.x,
    height: rows.at(-1)?.bottom ?? 0,
    boxes: boxes.map((box) => moved(box, by)),
    routes: routes.map((route) => route.map((point) => moved(point, by))),
  };
}

export function moved<T extends Point>(point: T, by: Point): T {
  return { ...point, x: point.x + by.x, y: point.y + by.y };
}
