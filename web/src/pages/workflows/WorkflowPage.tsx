import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { Activity, ArrowLeft, Pencil, Play, SearchX, Upload } from "lucide-react";
import { useState } from "react";
import { api, hasStatus, type Schemas } from "../../api/client";
import { useMay } from "../../api/may";
import { useLiveList } from "../../api/pages";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { plural } from "../../ui/format";
import { ListCard, Stale } from "../../ui/ListCard";
import { PageHeader } from "../../ui/PageHeader";
import { Empty, Failed, Loading, Notice } from "../../ui/States";
import { BulkRetryDialog } from "../executions/bulk/BulkRetryDialog";
import { ExecutionTable } from "../executions/ExecutionTable";
import { InsightSection } from "../insight/InsightSection";
import { ShareWorkflowButton } from "../sharing/ShareButtons";
import { ExportButton } from "./ExportButton";
import { PauseButton, QueueNotice } from "./Queue";
import { ifMatch, workflowQuery } from "./queries";
import { ArchivedNotice, RemoveButton } from "./Removal";
import { Standing } from "./Standing";
import { StartDialog } from "./StartDialog";
import { Trigger } from "./Trigger";
import { Versions } from "./Versions";

type Workflow = Schemas["WorkflowDetail"];

const back = (
  <Link to="/workflows" activeOptions={{ exact: true }}>
    <ArrowLeft /> Workflows
  </Link>
);

export function WorkflowPage() {
  const { name } = useParams({ from: "/shell/workflows/$name" });
  const { data, error, refetch } = useQuery({
    ...workflowQuery(name),
    refetchInterval: ({ state }) => state.data && 10_000,
  });
  if (data && !hasStatus(error, 404)) return <WorkflowView key={name} workflow={data} staleFor={error} />;
  return (
    <div className="page">
      <PageHeader title={name} back={back} />
      <div className="card">
        {hasStatus(error, 404) ? (
          <Empty icon={SearchX} title="There is no such workflow">
            Check the address for a typo, or ask its owner to share it with you.
          </Empty>
        ) : error ? (
          <Failed title="The workflow could not be loaded" error={error} onRetry={refetch} />
        ) : (
          <Loading label="Loading the workflow" />
        )}
      </div>
    </div>
  );
}

/** Publishes or unpublishes, and is pending until the page shows the result. */
function usePublishing(name: string, verb: "publish" | "unpublish", headers?: Record<string, string>) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: () => api.post(`/workflows/{name}/${verb}`, { path: { name }, headers }),
    onSettled: () => client.invalidateQueries({ queryKey: ["workflows"] }),
  });
}

function WorkflowView({ workflow, staleFor }: { workflow: Workflow; staleFor: Error | null }) {
  const { name, title, version, published, changed, faults, archived } = workflow;
  const may = useMay(name);
  const edits = may("edit") && !archived;
  const [dialog, setDialog] = useState<"start" | "unpublish" | "retry">();
  const close = () => setDialog(undefined);
  const publish = usePublishing(name, "publish", ifMatch(workflow.revision));

  const actions = (
    <>
      {may("own") && <RemoveButton workflow={workflow} />}
      <ShareWorkflowButton workflow={workflow} />
      <ExportButton workflow={workflow} />
      {version > 0 && (
        <Link to="/workflows/$name/state" params={{ name }} className="button">
          State
        </Link>
      )}
      {may("run") && version > 0 && <Button onClick={() => setDialog("retry")}>Retry failed</Button>}
      {may("run") && published && !workflow.paused && <PauseButton name={name} />}
      {edits && published && <Button onClick={() => setDialog("unpublish")}>Unpublish</Button>}
      {edits && (
        <Link to="/workflows/$name/edit" params={{ name }} className="button">
          <Pencil /> Edit
        </Link>
      )}
      {edits && (changed || !published) && faults.length === 0 && (
        <Button
          variant={published ? undefined : "primary"}
          icon={Upload}
          busy={publish.isPending}
          onClick={() => publish.mutate()}
        >
          {changed ? "Publish the draft" : "Publish again"}
        </Button>
      )}
      {may("run") && published && (
        <Button variant="primary" icon={Play} onClick={() => setDialog("start")}>
          Start
        </Button>
      )}
    </>
  );
  return (
    <div className="page">
      <PageHeader title={title || name} back={back} badge={<Standing workflow={workflow} />} actions={actions}>
        {title && `${name} · `}
        {version ? `Version ${version}` : "Never published"}
      </PageHeader>
      {workflow.description && <p className="prose workflow-description">{workflow.description}</p>}
      <Stale error={staleFor} />
      {publish.error && <Notice tone="danger">{publish.error.message}</Notice>}
      {archived && <ArchivedNotice name={name} archived={archived} />}
      {!published && !edits && !archived && <Notice>It cannot be started until an editor publishes it.</Notice>}
      {version > 0 && <QueueNotice workflow={workflow} />}
      {faults.length > 0 && !archived && <Faults workflow={workflow} />}
      {edits && workflow.warnings.length > 0 && (
        <Notice tone="warning">
          <strong>The draft has {plural(workflow.warnings.length, "thing")} to check.</strong>
          <Findings found={workflow.warnings} />
        </Notice>
      )}
      {version > 0 && <Trigger workflow={workflow} />}
      <div className="workflow-columns">
        <RecentExecutions name={name} />
        <Versions workflow={workflow} />
      </div>
      {version > 0 && <InsightSection name={name} newest={version} />}
      {dialog === "start" && <StartDialog workflow={workflow} onClose={close} />}
      {dialog === "retry" && <BulkRetryDialog query={{ workflow: name, status: "failed" }} onClose={close} />}
      {dialog === "unpublish" && <UnpublishDialog name={name} onClose={close} />}
    </div>
  );
}

function Faults({ workflow: { faults, published, version } }: { workflow: Workflow }) {
  return (
    <Notice tone="warning">
      <strong>The draft has {plural(faults.length, "fault")}, so it cannot be published.</strong>{" "}
      {published && `Version ${version} is not affected.`}
      <Findings found={faults} />
    </Notice>
  );
}

function Findings({ found }: { found: Schemas["Fault"][] }) {
  const texts = new Set(found.map((f) => `Line ${f.line}${f.step ? `, step ${f.step}` : ""}: ${f.message}`));
  return (
    <ul className="workflow-faults">
      {[...texts].map((text) => (
        <li key={text}>{text}</li>
      ))}
    </ul>
  );
}

function RecentExecutions({ name }: { name: string }) {
  const list = useLiveList(
    ["executions", "recent", name],
    (page, signal) => api.get("/executions", { query: { workflow: name, ...page }, signal }),
    10,
  );
  const empty = (
    <Empty icon={Activity} title="It has not run yet">
      Each time it is started, the result appears here.
    </Empty>
  );
  return (
    <section className="stack" aria-labelledby="recent">
      <div className="section-title">
        <h2 id="recent">Recent executions</h2>
        {!!list.items?.length && (
          <Link to="/executions" search={{ workflow: name }}>
            Search and filter
          </Link>
        )}
      </div>
      <ListCard list={list} of="executions" empty={empty}>
        {(executions) => <ExecutionTable executions={executions} />}
      </ListCard>
    </section>
  );
}

function UnpublishDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const unpublish = usePublishing(name, "unpublish");
  return (
    <Dialog title="Unpublish this workflow?" onClose={onClose}>
      <Form submitLabel="Unpublish" danger onSubmit={() => unpublish.mutateAsync().then(onClose)} onCancel={onClose}>
        <p>Its trigger stops, and nobody can start it, until it is published again. Executions under way continue.</p>
      </Form>
    </Dialog>
  );
}
