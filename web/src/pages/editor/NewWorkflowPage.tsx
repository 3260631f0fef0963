import "../workflows/workflows.css";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ArrowLeft, Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../../api/client";
import { Button } from "../../ui/Button";
import { plural } from "../../ui/format";
import { PageHeader } from "../../ui/PageHeader";
import { Failed, Loading } from "../../ui/States";
import { TriggerKind } from "../workflows/TriggerKind";
import { CreateDialog } from "./files/CreateDialog";
import { blank, type Candidate } from "./files/candidates";
import { FileChooser } from "./files/FileChooser";
import { Quoting } from "./Quoting";

const back = (
  <Link to="/workflows">
    <ArrowLeft /> Workflows
  </Link>
);

export function NewWorkflowPage() {
  const [candidates, setCandidates] = useState<Candidate[]>();
  return (
    <div className="page">
      <PageHeader title="New workflow" back={back} />
      <div className="new-ways">
        <section className="card padded">
          <h2>Draw it</h2>
          <p className="muted">Choose what starts it, and add its steps one by one.</p>
          <Button variant="primary" icon={Plus} onClick={() => setCandidates([blank])}>
            Start blank
          </Button>
        </section>
        <section className="card padded">
          <h2>Import it</h2>
          <p className="muted">A BPMN 2.0 diagram from any tool, or a workflow in YAML.</p>
          <FileChooser onRead={setCandidates} />
        </section>
      </div>
      <h2 className="new-examples-title">Or start from an example</h2>
      <Examples onChoose={(example) => setCandidates([example])} />
      {candidates && <CreateDialog candidates={candidates} onClose={() => setCandidates(undefined)} />}
    </div>
  );
}

function Examples({ onChoose }: { onChoose: (example: Candidate) => void }) {
  const { data, error, refetch } = useQuery({
    queryKey: ["examples"],
    queryFn: ({ signal }) => api.get("/examples", { signal }),
    staleTime: Number.POSITIVE_INFINITY,
  });
  if (error) return <Failed title="The examples could not be loaded" error={error} onRetry={refetch} />;
  if (!data) return <Loading label="Loading the examples" />;
  return (
    <ul className="new-examples">
      {data.items.map(({ name, title, summary, trigger, steps, source }) => (
        <li key={name} className="card padded">
          <button
            type="button"
            className="row-link"
            onClick={() => onChoose({ name, title, definition: source, needs: [] })}
          >
            {title}
          </button>
          <p className="muted small">
            <Quoting text={summary} />
          </p>
          <div className="row muted small">
            <TriggerKind type={trigger} /> · {plural(steps, "step")}
          </div>
        </li>
      ))}
    </ul>
  );
}
