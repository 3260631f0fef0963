import { useReactFlow } from "@xyflow/react";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { Box, Size } from "../../history/diagram/arrange";
import { usePaneSize } from "../../history/diagram/Pane";
import { openingView, type Viewport, viewShowing } from "../../history/diagram/viewport";
import type { Selection } from "../contract";
import type { Plan } from "./plan";

/** The room above a part in which its tools stand, and below it for the next slot. */
const [above, below] = [32, 36];

/** The view of a new plan in which the first part that was in sight stays where it was. */
export function steadied(view: Viewport, pane: Size, before: Plan, after: Plan): Viewport {
  const now = new Map(after.nodes.map((node) => [node.key, node]));
  const middle = ({ x, width }: Box) => x + width / 2;
  const isInSight = (box: Box) => {
    const [x, y] = [view.x + middle(box) * view.zoom, view.y + box.y * view.zoom];
    return x >= 0 && x <= pane.width && y >= 0 && y <= pane.height;
  };
  const kept = before.nodes.filter((node) => now.has(node.key) && isInSight(node)).sort((a, b) => a.y - b.y);
  // One that was itself moved away would take the view along.
  const drift = (box: Box & { key: string }) => Math.abs((now.get(box.key) as Box).y - box.y);
  const old = kept.slice(0, 3).sort((a, b) => drift(a) - drift(b))[0];
  const fresh = old && now.get(old.key);
  if (!old || !fresh) return view;
  return { ...view, x: view.x + (middle(old) - middle(fresh)) * view.zoom, y: view.y + (old.y - fresh.y) * view.zoom };
}

/** Keeps the view still while the diagram changes, and moves it only to show what is selected. Gives a way to show more. */
export function useView(plan: Plan, selection: Selection, box: Box | undefined) {
  const flow = useReactFlow();
  const pane = usePaneSize();
  const drawn = useRef<{ plan: Plan; width: number }>(undefined);

  function show(box: Box) {
    const view = flow.getViewport();
    const top = viewShowing({ ...box, y: box.y + Math.min(box.height, 84), height: below }, view, pane);
    const wanted = viewShowing({ ...box, y: box.y - above, height: above }, top, pane);
    if (wanted.x !== view.x || wanted.y !== view.y) flow.setViewport(wanted);
  }

  const follow = useEffectEvent(() => {
    const before = drawn.current;
    drawn.current = { plan, width: pane.width };
    if (!before) {
      const view = openingView(plan, pane);
      flow.setViewport({ ...view, y: Math.min(view.y, 48) });
    } else {
      const view = steadied(flow.getViewport(), pane, before.plan, plan);
      flow.setViewport({ ...view, x: view.x + (pane.width - before.width) / 2 });
    }
  });
  const ready = pane.width > 0 && flow.viewportInitialized;
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are what it follows
  useLayoutEffect(() => {
    if (ready) follow();
  }, [ready, plan, pane.width]);

  const showSelected = useEffectEvent(() => box && show(box));
  // biome-ignore lint/correctness/useExhaustiveDependencies: it follows each new selection
  useEffect(() => {
    if (ready) showSelected();
  }, [ready, selection]);
  return show;
}
