import { useReactFlow } from "@xyflow/react";
import { type PointerEvent as ReactPointerEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Box, Point } from "../../history/diagram/arrange";
import { placeOf } from "./Cards";

const reach = 120;
const edge = 48;

/** Calls `begin` once a pressed pointer has moved further than a click's would. */
export function whenDragged({ button, clientX, clientY }: ReactPointerEvent, begin: () => void) {
  if (button !== 0) return;
  const watch = new AbortController();
  const moved = (event: PointerEvent) => {
    if (Math.hypot(event.clientX - clientX, event.clientY - clientY) < 6) return;
    watch.abort();
    begin();
  };
  window.addEventListener("pointermove", moved, watch);
  for (const end of ["pointerup", "pointercancel"]) window.addEventListener(end, () => watch.abort(), watch);
}

interface DragProps<Target> {
  targets: Map<Target, Box>;
  /** A name is carried along, and from a point a line is drawn. */
  from: string | Point;
  onDrop: (target: Target | undefined) => void;
}

/** Follows the pointer until it is let go, and pans while it is near the pane's edge. */
export function Drag<Target>({ targets, from, onDrop }: DragProps<Target>) {
  const flow = useReactFlow();
  const ref = useRef<HTMLDivElement>(null);
  const [at, setAt] = useState<Point>();

  function nearest({ x, y }: Point) {
    const distance = (box: Box) =>
      Math.hypot(Math.max(box.x - x, 0, x - box.x - box.width), Math.max(box.y - y, 0, y - box.y - box.height));
    const limit = typeof from === "string" ? reach : reach / 6;
    return [...targets].filter(([, box]) => distance(box) < limit).sort(([, a], [, b]) => distance(a) - distance(b))[0];
  }
  const drop = useEffectEvent((pointer?: Point) => onDrop(pointer && nearest(flow.screenToFlowPosition(pointer))?.[0]));

  useEffect(() => {
    const watch = new AbortController();
    const pane = ref.current?.closest(".diagram-pane")?.getBoundingClientRect() as DOMRect;
    let pointer: Point | undefined;
    let frame = requestAnimationFrame(function follow() {
      frame = requestAnimationFrame(follow);
      if (!pointer) return;
      const push = (at: number, low: number, high: number) =>
        (Math.min(edge, Math.max(0, low + edge - at)) - Math.min(edge, Math.max(0, at - high + edge))) / 3;
      const [x, y] = [push(pointer.x, pane.left, pane.right), push(pointer.y, pane.top, pane.bottom)];
      const view = flow.getViewport();
      if (x || y) flow.setViewport({ ...view, x: view.x + x, y: view.y + y });
      const now = flow.screenToFlowPosition(pointer);
      setAt((before) => (before?.x === now.x && before.y === now.y ? before : now));
    });
    const moved = ({ clientX: x, clientY: y }: PointerEvent) => {
      pointer = { x, y };
    };
    const released = ({ clientX: x, clientY: y }: PointerEvent) => {
      // The click that follows is no choice of what lies below.
      window.addEventListener("click", (click) => click.stopPropagation(), {
        capture: true,
        once: true,
        signal: AbortSignal.timeout(0),
      });
      drop({ x, y });
    };
    window.addEventListener("pointermove", moved, watch);
    window.addEventListener("pointerup", released, watch);
    window.addEventListener("pointercancel", () => drop(), watch);
    return () => {
      watch.abort();
      cancelAnimationFrame(frame);
    };
  }, [flow]);

  const box = at && nearest(at)?.[1];
  return (
    <div ref={ref} className="canvas-drag" aria-hidden>
      {box && <div className="canvas-landing" style={placeOf(box)} />}
      {at && typeof from === "string" && (
        <div className="canvas-carried truncate" style={{ left: at.x, top: at.y }}>
          {from}
        </div>
      )}
      {at && typeof from !== "string" && (
        <svg className="line" data-kind="back" role="presentation">
          <path
            className="line-course"
            d={`M${from.x} ${from.y} C${from.x - 90} ${from.y} ${Math.min(from.x, at.x) - 90} ${at.y} ${at.x} ${at.y}`}
          />
        </svg>
      )}
    </div>
  );
}
