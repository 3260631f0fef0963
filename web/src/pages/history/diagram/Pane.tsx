import "@xyflow/react/base.css";
import "./diagram.css";
import { Background, Panel, ReactFlow, type ReactFlowProps, useReactFlow, useViewportStore } from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { Button } from "../../../ui/Button";
import type { Size } from "./arrange";
import { smallestZoom, wholeView } from "./viewport";

export function usePaneSize(): Size {
  const width = useViewportStore((state) => state.width);
  const height = useViewportStore((state) => state.height);
  return { width, height };
}

/** The ground on which a diagram is panned and zoomed. It needs a ReactFlowProvider. */
export function Pane({ extent, className = "", children, ...rest }: ReactFlowProps & { extent: Size }) {
  const flow = useReactFlow();
  const size = usePaneSize();
  return (
    <ReactFlow
      className={`diagram-pane ${className}`}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      disableKeyboardA11y
      deleteKeyCode={null}
      selectionKeyCode={null}
      panActivationKeyCode={null}
      panOnScroll
      zoomOnDoubleClick={false}
      minZoom={smallestZoom}
      maxZoom={1.5}
      {...rest}
    >
      {children}
      <Background gap={18} />
      <Panel position="top-right" className="diagram-zoom">
        <Button variant="quiet" small icon={Plus} aria-label="Zoom in" onClick={() => flow.zoomIn()} />
        <Button variant="quiet" small icon={Minus} aria-label="Zoom out" onClick={() => flow.zoomOut()} />
        <Button
          variant="quiet"
          small
          icon={Maximize}
          aria-label="Show the whole diagram"
          onClick={() => flow.setViewport(wholeView(extent, size))}
        />
      </Panel>
    </ReactFlow>
  );
}
