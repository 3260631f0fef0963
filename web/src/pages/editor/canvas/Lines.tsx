import { Plus } from "lucide-react";
import { memo } from "react";
import { Course } from "../../history/diagram/Course";
import { useActions } from "./actions";
import { placeOf } from "./Cards";
import { mergeType, type Plan } from "./plan";

/** All of the diagram that cannot be pressed. */
export const Lines = memo(function Lines({ plan }: { plan: Plan }) {
  const dots = plan.nodes.filter(
    (node) => node.shape === "exit" || (node.shape === "step" && node.step.type === mergeType),
  );
  return (
    <div className="canvas-lines" aria-hidden>
      <svg width={plan.width} height={plan.height} role="presentation">
        {plan.lines.map((line, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line has no state
          <g key={at} className="line" data-kind={line.way?.kind} data-idle={line.idle}>
            <Course line={line} />
            {line.label && !line.branch && (
              <foreignObject {...line.label}>
                <div className="line-label truncate">{line.text}</div>
              </foreignObject>
            )}
          </g>
        ))}
      </svg>
      {dots.map((dot) => (
        <div key={dot.key} className="node-exit" style={placeOf(dot)} />
      ))}
    </div>
  );
});

interface SlotButtonProps {
  slot: Plan["slots"][number];
  /** Such as "after Legal review". */
  where: string;
  moving: boolean;
}

export const SlotButton = memo(function SlotButton({ slot, where, moving }: SlotButtonProps) {
  const actions = useActions();
  const label = `${moving ? "Move it" : "Add a step"} ${where}`;
  return (
    <button
      type="button"
      className="canvas-slot nopan"
      style={{ left: slot.x, top: slot.y }}
      data-stop
      data-offered={moving || undefined}
      data-alone={(slot.alone && !moving) || undefined}
      tabIndex={-1}
      aria-label={label}
      title={label}
      onClick={() => actions.current?.chooseSlot(slot)}
    >
      <Plus />
      {slot.alone && !moving && "Add a step"}
    </button>
  );
});
