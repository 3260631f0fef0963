import "./timeline.css";
import { Flag, GitBranch, Hourglass, Play } from "lucide-react";
import { formatDuration, formatMoment } from "../../../ui/format";
import { Empty } from "../../../ui/States";
import { StatusIcon, statuses } from "../../../ui/Status";
import { Duration, useNow } from "../../../ui/Time";
import { useHistory } from "../context";
import { isWithin } from "../flows";
import { endKey, hasEnded, itemName, type Scope, type Step, scopeKey, startKey, titleOf } from "../model";
import { SelectorControls } from "../selector/SelectorControls";
import { Value } from "../Value";
import { type Axis, axisOf, barOf } from "./axis";
import { isHeldBack } from "./conditions";
import { ScopeDetails, StepDetails } from "./Details";
import { Gist } from "./Gist";
import { Row } from "./Row";

export function Timeline() {
  const { index, overview, pace } = useHistory();
  const { execution } = overview;
  const now = useNow(pace);
  const root = index.scope(endKey);
  if (!root) {
    return (
      <Empty icon={Hourglass} title={hasEnded(execution.status) ? "No step was recorded" : "Nothing has happened yet"}>
        {hasEnded(execution.status) ? "It ended before its first step." : "Steps appear here as soon as they start."}
      </Empty>
    );
  }
  const axis = axisOf(index.path.steps, execution.finishedAt ? Date.parse(execution.finishedAt) : now);
  return (
    <div className="timeline">
      <div className="timeline-axis" aria-hidden>
        <span>0</span>
        <span>{formatDuration(axis.length)}</span>
      </div>
      <ol>
        <Row
          rowKey={startKey}
          segment={root.segment}
          icon={<Play />}
          title="Start"
          gist={formatMoment(execution.startedAt)}
          details={<Value name="Started with" value={root.input ?? null} preview={root.inputPreview} />}
        />
        <Pass scope={root} axis={axis} />
        {hasEnded(root.status) && index.isLastPass(root) && (
          <Row
            rowKey={endKey}
            segment={root.segment}
            icon={<Flag />}
            title="End"
            gist={statuses[root.status].label}
            details={<ScopeDetails scope={root} />}
          />
        )}
      </ol>
    </div>
  );
}

/** The chosen pass of a scope. Keys name steps and never flows, so the focus outlives a change of pass or item. */
function Pass({ scope, axis }: { scope: Scope; axis: Axis }) {
  const { index } = useHistory();
  const selector = index.selector(scope.segment);
  return (
    <>
      {selector && scope.gateway && (
        <li className="timeline-selector">
          <SelectorControls selector={selector} />
        </li>
      )}
      {index.path.steps
        .filter((step) => step.segment === scope.segment)
        .map((step) => (
          <StepRow key={step.step} step={step} axis={axis} />
        ))}
    </>
  );
}

function StepRow({ step, axis }: { step: Step; axis: Axis }) {
  const { index, overview } = useHistory();
  const scopes = index.path.scopes.filter((scope) => scope.gateway === step.step);
  const items = step.type === "loop_over" ? index.selectorOn(step.step) : undefined;
  const timed = step.status !== "skipped";
  return (
    <Row
      rowKey={step.step}
      segment={step.segment}
      icon={<StatusIcon status={step.status} />}
      title={titleOf(step)}
      quiet={step.carried || !timed}
      gist={<Gist step={step} />}
      track={step.carried ? <Carried /> : timed && <Bar step={step} axis={axis} />}
      duration={timed && <Duration from={step.startedAt} to={step.finishedAt ?? overview.execution.finishedAt} />}
      details={<StepDetails step={step} />}
    >
      {scopes.length > 0 && (
        <ol>
          {items && (
            <li className="timeline-selector">
              <SelectorControls selector={items} />
            </li>
          )}
          {scopes.map((scope) => (
            <ScopeRow key={scopeKey(scope)} scope={scope} axis={axis} />
          ))}
        </ol>
      )}
    </Row>
  );
}

function ScopeRow({ scope, axis }: { scope: Scope; axis: Axis }) {
  const { index, definitions } = useHistory();
  const split = definitions.get(scope.gateway ?? "");
  const heldBack = split && scope.branch && isHeldBack(split, scope.branch, index);
  const { label } = statuses[scope.status];
  const started = index.path.steps.some((step) => step.segment === scope.segment);
  const blamesStep = index.path.steps.some((step) => step.error?.message === scope.error?.message);
  const holdsFailure =
    index.path.selectors.some((selector) => selector.hasFailure && isWithin(`${selector.segment}(`, scope.segment)) ||
    index.path.steps.some((step) => step.status === "failed" && isWithin(step.flowID, scope.segment));
  return (
    <Row
      rowKey={scopeKey(scope)}
      segment={scope.segment}
      icon={scope.status === "skipped" ? <GitBranch /> : <StatusIcon status={scope.status} />}
      title={scope.branch ?? itemName(scope)}
      quiet={scope.status === "skipped"}
      gist={
        <>
          {scope.branch && "Branch · "}
          {scope.status === "skipped" ? `Not taken${heldBack ? ": a branch that it needs failed" : ""}` : label}
          {scope.error && !blamesStep && `: ${scope.error.message}`}
          {holdsFailure && scope.status !== "failed" && ", with a failure inside"}
        </>
      }
      details={<ScopeDetails scope={scope} />}
    >
      {(started || index.selector(scope.segment)) && (
        <ol>
          <Pass scope={scope} axis={axis} />
        </ol>
      )}
    </Row>
  );
}

function Carried() {
  return (
    <span className="badge" title="It ran in an earlier pass, and its result still counts in this one.">
      Carried over
    </span>
  );
}

function Bar({ step, axis }: { step: Step; axis: Axis }) {
  const { left, width } = barOf(step, axis);
  return (
    <span className="bar-track" aria-hidden>
      <span
        className="bar"
        data-tone={statuses[step.status].tone}
        data-waits={step.wait !== undefined || undefined}
        style={{ left: `min(${left * 100}%, 100% - 4px)`, width: `${width * 100}%` }}
      />
    </span>
  );
}
