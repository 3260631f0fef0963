import {
  Box as BoxIcon,
  CircleAlert,
  CircleDashed,
  Flag,
  GitBranch,
  type LucideIcon,
  Plus,
  TriangleAlert,
} from "lucide-react";
import { memo } from "react";
import type { Box } from "../../history/diagram/arrange";
import { useActions } from "./actions";
import type { Mark } from "./marks";

// These are drawn again only when a prop changes, so the props are plain values, or come from the plan.

export interface PartProps {
  part: string;
  box: Box;
  title: string;
  selected: boolean;
  /** Tab stops here. */
  tabbable: boolean;
  /** During a gesture: whether it can end here. */
  offered?: boolean;
  level?: Mark["level"];
  /** A line for each. */
  faults?: string;
}

interface CardProps extends PartProps {
  type?: string;
  kind: string;
  Icon?: LucideIcon;
  /** What a Loop Over goes over, or where a Loop Back goes. */
  detail?: string;
  condition?: string;
  editable: boolean;
}

export function placeOf({ x, y, width, height }: Box) {
  return { left: x, top: y, width, height };
}

/** The diagram is one stop for Tab. The arrow keys go from part to part. */
function useStop({ part, selected, tabbable, offered, faults }: PartProps) {
  const actions = useActions();
  return {
    type: "button",
    "data-stop": part,
    "aria-current": selected,
    "aria-description": faults,
    title: faults,
    tabIndex: tabbable ? 0 : -1,
    disabled: offered === false,
    onClick: () => actions.current?.choose(part),
  } as const;
}

const levels = {
  fault: { tone: "danger", Icon: CircleAlert, label: "Has a fault" },
  todo: { tone: "warning", Icon: CircleDashed, label: "To do" },
  hint: { tone: "warning", Icon: TriangleAlert, label: "To check" },
};

const toneOf = (level: PartProps["level"]) => (level ? levels[level].tone : "neutral");

function FaultIcon({ level }: Pick<PartProps, "level">) {
  if (!level) return null;
  const { Icon, label } = levels[level];
  return <Icon className="canvas-fault" role="img" aria-label={label} />;
}

/** A step, or the trigger. */
export const Card = memo(function Card(props: CardProps) {
  const { part, box, title, type, kind, Icon = BoxIcon, detail, condition, level, faults, offered, editable } = props;
  const actions = useActions();
  const isFrame = type === "split" || type === "loop_over";
  const tabIndex = props.selected ? 0 : -1;
  const aim = { kind: "aim", part } as const;
  return (
    <div
      className="node"
      style={placeOf(box)}
      data-frame={isFrame || undefined}
      data-tone={toneOf(level)}
      data-offered={offered}
    >
      <button
        className="node-heading nopan"
        {...useStop(props)}
        onPointerDown={(event) =>
          type !== undefined && editable && actions.current?.grab(event, { kind: "move", part })
        }
      >
        <span className="node-icon">
          <Icon />
        </span>
        <span className="node-text">
          <span className="node-title">{title}</span>{" "}
          <span className="node-kind">{faults?.split("\n")[0] ?? kind}</span>
        </span>
        {condition !== undefined && (
          <span className="canvas-if" title={`Only if ${condition}`}>
            if
          </span>
        )}
        <FaultIcon level={level} />
      </button>
      {type === "loop_over" && (
        <div className="node-selector">
          <span className="truncate">{detail ? `For each of ${detail}` : "For each item"}</span>
        </div>
      )}
      {(type === "split" || type === "conditional_split") && (
        <div className="node-selector nopan">
          <button
            type="button"
            className="canvas-link"
            tabIndex={tabIndex}
            disabled={!editable}
            onClick={() => actions.current?.addBranch(part)}
          >
            <Plus /> Add a branch
          </button>
        </div>
      )}
      {type === "loop_back" && (
        <div className="node-selector nopan">
          <button
            type="button"
            className="canvas-link canvas-aim"
            title="Click, or drag to the step that it goes back to"
            tabIndex={tabIndex}
            disabled={!editable}
            onClick={() => actions.current?.begin(aim)}
            onPointerDown={(event) => actions.current?.grab(event, aim)}
          >
            <span className="truncate">{detail ? `Goes back to ${detail}` : "Choose where it goes back to"}</span>
          </button>
        </div>
      )}
    </div>
  );
});

/** A branch of a Split. */
export const BranchFrame = memo(function BranchFrame(props: PartProps) {
  const { box, title, level, offered } = props;
  return (
    <div className="node node-branch" style={placeOf(box)} data-tone={toneOf(level)} data-offered={offered}>
      <button className="node-heading nopan" {...useStop(props)}>
        <GitBranch />
        <span className="visually-hidden">Branch</span> <span className="node-text node-title">{title}</span>
        <FaultIcon level={level} />
      </button>
    </div>
  );
});

/** A branch of a Conditional Split. */
export const BranchLabel = memo(function BranchLabel(props: PartProps & { condition: string }) {
  const { box, title, level, faults, condition } = props;
  return (
    <button
      className="canvas-case nopan"
      style={placeOf(box)}
      data-tone={toneOf(level)}
      {...useStop(props)}
      title={faults ?? condition}
    >
      <span className="visually-hidden">Branch</span> <span className="truncate">{title}</span>
      <FaultIcon level={level} />
    </button>
  );
});

/** It opens the workflow's own settings, its output among them. */
export const End = memo(function End(props: PartProps) {
  const { box, title, level, offered } = props;
  return (
    <div className="node node-terminal" style={placeOf(box)} data-tone={toneOf(level)} data-offered={offered}>
      <button className="node-heading nopan" {...useStop(props)}>
        <Flag /> {title} <FaultIcon level={level} />
      </button>
    </div>
  );
});
