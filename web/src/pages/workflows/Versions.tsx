import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { api, type Schemas } from "../../api/client";
import { useLiveList } from "../../api/pages";
import { CopyButton } from "../../ui/CopyButton";
import { Dialog } from "../../ui/Dialog";
import { ListCard } from "../../ui/ListCard";
import { Failed, Loading } from "../../ui/States";
import { Time } from "../../ui/Time";

const draft = "draft";

/** A workflow's draft and versions. The one whose source is open is in the URL. */
export function Versions({ workflow }: { workflow: Schemas["WorkflowDetail"] }) {
  const { name } = workflow;
  const { source } = useSearch({ from: "/shell/workflows/$name" });
  const navigate = useNavigate({ from: "/workflows/$name" });
  const list = useLiveList(
    ["workflows", "versions", name],
    (query, signal) => api.get("/workflows/{name}/versions", { path: { name }, query, signal }),
    10,
  );

  const row = (id: string, title: string, verb: string, at: string, badge?: string) => (
    <li key={id} className="version-row">
      <div>
        <Link to="/workflows/$name" params={{ name }} search={{ source: id }} resetScroll={false} className="row-link">
          {title}
        </Link>
        <div className="muted small">
          {verb} <Time value={at} />
        </div>
      </div>
      {badge && <span className="badge">{badge}</span>}
    </li>
  );
  const rows = (versions: Schemas["ListedVersion"][]) => (
    <ul className="list">
      {workflow.changed && row(draft, "Draft", "Saved", workflow.savedAt, "Not published")}
      {versions.map(({ version, publishedAt }) => {
        const inUse = workflow.published && version === workflow.version;
        return row(String(version), `Version ${version}`, "Published", publishedAt, inUse ? "In use" : undefined);
      })}
    </ul>
  );
  return (
    <section className="stack" aria-labelledby="versions">
      <h2 id="versions">Versions</h2>
      <ListCard list={list} of="versions" empty={rows([])}>
        {rows}
      </ListCard>
      {source && (
        <Dialog
          title={source === draft ? "Draft" : `Version ${source}`}
          className="source-dialog"
          onClose={() => navigate({ search: {}, resetScroll: false })}
        >
          {source === draft ? <Source text={workflow.draft} /> : <VersionSource name={name} version={Number(source)} />}
        </Dialog>
      )}
    </section>
  );
}

function VersionSource({ name, version }: { name: string; version: number }) {
  const { data, error, refetch } = useQuery({
    queryKey: ["version", name, version],
    queryFn: ({ signal }) => api.get("/workflows/{name}/versions/{version}", { path: { name, version }, signal }),
    staleTime: Number.POSITIVE_INFINITY,
  });
  if (data) return <Source text={data.source} />;
  return error ? <Failed error={error} onRetry={refetch} /> : <Loading />;
}

function Source({ text }: { text: string }) {
  const lines = text.trimEnd().split(/\r\n?|\n/);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section className="source" aria-label="Definition" tabIndex={0}>
        <pre aria-hidden>{lines.map((_, index) => index + 1).join("\n")}</pre>
        <pre>{lines.join("\n")}</pre>
      </section>
      <div className="actions">
        <CopyButton text={text} label="Copy" labelled />
      </div>
    </>
  );
}
