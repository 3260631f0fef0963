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

export interface Link {
  from: number;
  to: number;
  labelWidth?: number;
}

/** The points that a link passes on its way down, and the middle of its label. */
export interface Route {
  points: Point[];
  label?: Point;
}

export interface Arrangement extends Size {
  boxes: Box[];
  routes: Route[];
}

export const rowGap = 28;
export const labelHeight = 20;

/** Sets boxes in rows so that every link leads downwards, and changes its course only between two rows. */
export function arrange(sizes: Size[], links: Link[]): Arrangement {
  if (sizes.length === 0) return { width: 0, height: 0, boxes: [], routes: [] };
  const graph = new Graph({ multigraph: true }).setGraph({ ranksep: rowGap, nodesep: 16, edgesep: 20 });
  for (const [place, { width, height }] of sizes.entries()) graph.setNode(`n${place}`, { width, height });
  const edges = links.map(({ from, to }, place) => ({ v: `n${from}`, w: `n${to}`, name: `e${place}` }));
  for (const [place, edge] of edges.entries()) {
    const width = links[place]?.labelWidth;
    graph.setEdge(edge, width ? { width, height: labelHeight + 24, labelpos: "c" } : {});
  }
  // Branches keep the order in which they were written.
  layout(graph, { disableOptimalOrderHeuristic: true });

  // Dagre centres a row's boxes on one line. They read better hung from its top.
  const centres = sizes.map((size, place) => ({ ...(graph.node(`n${place}`) as Point), ...size }));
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

  const routes = links.map(({ from, to, labelWidth }, place): Route => {
    const [source, target] = [centres[from], centres[to]] as [Box, Box];
    const edge = graph.edge(edges[place] as (typeof edges)[number]) as Point & { points: Point[] };
    const crossed = rows.slice(rowOf(source.y), rowOf(target.y) + 1);
    const points = crossed.flatMap((row, at) => {
      if (at === 0) return [row.top + source.height, row.bottom].map((y) => ({ x: source.x, y }));
      if (at === crossed.length - 1) return [{ x: target.x, y: row.top }];
      const x = edge.points.find((point) => point.y === row.middle)?.x ?? target.x;
      return [row.top, row.bottom].map((y) => ({ x, y }));
    });
    if (!labelWidth) return { points };
    const label = { x: edge.x, y: edge.y };
    const beside = [-1, 1].map((side) => ({ x: label.x, y: label.y + (side * labelHeight) / 2 }));
    return { points: [...points, ...beside].sort((a, b) => a.y - b.y), label };
  });

  const spans = [
    ...boxes.flatMap(({ x, width }) => [x, x + width]),
    ...routes.flatMap(({ points }) => points.map(({ x }) => x)),
    ...routes.flatMap(({ label }, place) =>
      label ? [-0.5, 0.5].map((half) => label.x + half * (links[place]?.labelWidth ?? 0)) : [],
    ),
  ];
  const left = spans.reduce((a, b) => Math.min(a, b));
  const by = { x: -left, y: 0 };
  return {
    width: spans.reduce((a, b) => Math.max(a, b)) - left,
    height: rows.at(-1)?.bottom ?? 0,
    boxes: boxes.map((box) => moved(box, by)),
    routes: routes.map((route) => movedRoute(route, by)),
  };
}

export function moved<T extends Point>(point: T, by: Point): T {
  return { ...point, x: point.x + by.x, y: point.y + by.y };
}

export function movedRoute<T extends Route>(route: T, by: Point): T {
  return {
    ...route,
    points: route.points.map((point) => moved(point, by)),
    label: route.label && moved(route.label, by),
  };
}
