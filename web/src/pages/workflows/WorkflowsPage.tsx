import { Link, useRouter, useSearch } from "@tanstack/react-router";
import { Archive, ArrowLeft, Plus, Radio, Workflow } from "lucide-react";
import { useEffect } from "react";
import { api, type Schemas } from "../../api/client";
import { covers, useMe } from "../../api/me";
import { useLiveList } from "../../api/pages";
import { formatMoment } from "../../ui/format";
import { ListCard } from "../../ui/ListCard";
import { PageHeader } from "../../ui/PageHeader";
import { Empty } from "../../ui/States";
import { StatusIcon, statuses } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { Standing } from "./Standing";
import { TriggerKind } from "./TriggerKind";

export function WorkflowsPage() {
  const archived = useSearch({ from: "/shell/workflows" }).view === "archive";
  const list = useLiveList(
    ["workflows", "list", archived],
    (page, signal) => api.get("/workflows", { query: { ...page, archived }, signal }),
    100,
  );
  // Most people go on to a workflow's page, whose diagram needs a large library.
  const router = useRouter();
  useEffect(() => void router.loadRouteChunk(router.routesByPath["/workflows/$name"]), [router]);
  const edits = covers(useMe().role, "editor");
  const actions = (
    <>
      <Link to="/workflows" search={{ view: "archive" }} className="button">
        <Archive /> Archived
      </Link>
      <Link to="/events" className="button">
        <Radio /> All events
      </Link>
      {edits && (
        <Link to="/new-workflow" className="button primary">
          <Plus /> New workflow
        </Link>
      )}
    </>
  );
  const back = (
    <Link to="/workflows" activeOptions={{ exact: true }}>
      <ArrowLeft /> Workflows
    </Link>
  );
  const noneArchived = (
    <Empty icon={Archive} title="Nothing is archived">
      To put away a workflow that is no longer needed, open it and choose Delete or archive.
    </Empty>
  );
  return (
    <div className="page">
      {archived ? (
        <PageHeader title="Archived workflows" back={back} />
      ) : (
        <PageHeader title="Workflows" actions={actions} />
      )}
      <ListCard list={list} of="workflows" empty={archived ? noneArchived : <NoWorkflows edits={edits} />}>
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

function NoWorkflows({ edits }: { edits: boolean }) {
  const create = edits && (
    <Link to="/new-workflow" className="button">
      Make the first one
    </Link>
  );
  return (
    <Empty icon={Workflow} title="No workflows yet" action={create}>
      {edits
        ? "Draw one, start from an example, or import a BPMN or YAML file."
        : "When an editor publishes one, you can start it from here."}
    </Empty>
  );
}
