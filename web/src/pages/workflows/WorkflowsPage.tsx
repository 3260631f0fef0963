import { Link } from "@tanstack/react-router";
import { Workflow } from "lucide-react";
import { api, type Schemas } from "../../api/client";
import { covers, useMe } from "../../api/me";
import { useLiveList } from "../../api/pages";
import { CopyButton } from "../../ui/CopyButton";
import { formatMoment } from "../../ui/format";
import { ListCard } from "../../ui/ListCard";
import { PageHeader } from "../../ui/PageHeader";
import { Empty } from "../../ui/States";
import { StatusIcon, statuses } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { Standing } from "./Standing";
import { TriggerKind } from "./TriggerKind";

export function WorkflowsPage() {
  const list = useLiveList(["workflows", "list"], (query, signal) => api.get("/workflows", { query, signal }), 100);
  return (
    <div className="page">
      <PageHeader title="Workflows" />
      <ListCard list={list} of="workflows" empty={<NoWorkflows />}>
        {(workflows) => (
          <ul className="list">
            {workflows.map((workflow) => (
              <WorkflowRow key={workflow.name} workflow={workflow} />
            ))}
          </ul>
        )}
      </ListCard>
    </div>
  );
}

function WorkflowRow({ workflow }: { workflow: Schemas["ListedWorkflow"] }) {
  const { name, title, version, recent } = workflow;
  return (
    <li className="workflow-row">
      <div>
        <Link to="/workflows/$name" params={{ name }} className="row-link">
          {title || name}
        </Link>
        <div className="muted small">
          {title && `${name} · `}
          {version ? `Version ${version}` : "Never published"}
        </div>
      </div>
      <TriggerKind type={workflow.trigger} />
      <Standing workflow={workflow} />
      <div className="workflow-results">
        {recent[0] && (
          <ol aria-label="Recent results, newest first">
            {recent.map(({ id, title, status, startedAt }) => {
              const summary = `${statuses[status].label}: ${title || id}, started ${formatMoment(startedAt)}`;
              return (
                <li key={id}>
                  <Link to="/executions/$id" params={{ id }} aria-label={summary} title={summary}>
                    <StatusIcon status={status} />
                  </Link>
                </li>
              );
            })}
          </ol>
        )}
        <div className="muted small">
          {recent[0] ? (
            <>
              Last started <Time value={recent[0].startedAt} />
            </>
          ) : (
            "Has not run yet"
          )}
        </div>
      </div>
    </li>
  );
}

const firstWorkflow = `name: hello
title: Say hello
trigger: {type: manual}
steps:
  - id: greet
    type: set
    with: {greeting: Hello}
`;

const publishCommand = "looptrail publish hello.yaml";

function NoWorkflows() {
  if (!covers(useMe().role, "editor")) {
    return (
      <Empty icon={Workflow} title="No workflows yet">
        When an editor publishes one, you can start it from here.
      </Empty>
    );
  }
  const step = (text: string, label: string) => (
    <div className="snippet">
      <pre>{text}</pre>
      <CopyButton text={text} label={label} />
    </div>
  );
  const steps = (
    <ol className="first-steps">
      <li>
        Save this as <code>hello.yaml</code>.{step(firstWorkflow, "Copy the workflow")}
      </li>
      <li>Publish it, on the machine that runs Looptrail.{step(publishCommand, "Copy the command")}</li>
    </ol>
  );
  return (
    <Empty icon={Workflow} title="No workflows yet" action={steps}>
      A workflow is a short text file. It appears here as soon as it is published.
    </Empty>
  );
}
