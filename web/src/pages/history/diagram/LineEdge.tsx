import type { Edge, EdgeProps } from "@xyflow/react";
import { useHistory } from "../context";
import { Course } from "./Course";
import type { Line } from "./layout";
import { isTaken } from "./taken";

export function LineEdge({ data }: EdgeProps<Edge<{ line: Line }>>) {
  const { index, definitions } = useHistory();
  if (!data) return null;
  const { line } = data;
  const { label, text, way } = line;
  return (
    <g className="line" data-kind={way?.kind} data-taken={isTaken(line, index, definitions) || undefined}>
      <Course line={line} />
      {label && text && (
        <foreignObject {...label}>
          <div className="line-label truncate">{text}</div>
        </foreignObject>
      )}
    </g>
  );
}
