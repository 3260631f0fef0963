import "./insight.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Field } from "../../ui/Field";
import { Stale } from "../../ui/ListCard";
import { Failed, Loading, Notice } from "../../ui/States";
import { StartedFields } from "../executions/ExecutionFilters";
import type { Filters } from "../executions/filters";
import { useVersionNumbers } from "../workflows/queries";
import { InsightDiagram } from "./InsightDiagram";
import { diagramQuery, insightQuery, usualPeriod } from "./queries";
import { Results } from "./Results";
import { StepTable } from "./StepTable";

/** Where a workflow hurts, over the time and the version that the page's URL holds. */
export function InsightSection({ name, newest }: { name: string; newest: number }) {
  const search = useSearch({ from: "/shell/workflows/$name" });
  const navigate = useNavigate({ from: "/workflows/$name" });
  const change = (change: Filters) => navigate({ search: (now) => ({ ...now, ...change }), resetScroll: false });
  const chosen = { ...search, started: search.started ?? usualPeriod };
  const versions = useVersionNumbers(name, newest).map(String);
  const version = versions.find((known) => known === search.version);

  const { data, error, refetch, isPlaceholderData } = useQuery({
    ...insightQuery(name, { ...search, version }),
    placeholderData: keepPreviousData,
  });
  const diagram = useQuery(diagramQuery(name, data?.insight.diagramVersion));

  return (
    <section className="stack" aria-labelledby="insight" aria-busy={isPlaceholderData}>
      <div className="insight-title">
        <h2 id="insight">Insight</h2>
        <StartedFields filters={chosen} onChange={change} />
        <Field label="On version">
          {(control) => (
            <select {...control} value={version ?? ""} onChange={(event) => change({ version: event.target.value })}>
              <option value="">Any</option>
              {versions.map((number) => (
                <option key={number}>{number}</option>
              ))}
            </select>
          )}
        </Field>
      </div>
      {data ? (
        <>
          <Stale error={error ?? diagram.error} />
          {data.insight.partial && <Notice>Executions from before the upgrade are still being counted.</Notice>}
          <Results {...data} />
          <div className="insight-columns">
            {diagram.data && <InsightDiagram diagram={diagram.data} steps={data.insight.steps} among={data.among} />}
            <StepTable steps={data.insight.steps} among={data.among} />
          </div>
        </>
      ) : (
        <div className="card">
          {error ? (
            <Failed title="The figures could not be loaded" error={error} onRetry={refetch} />
          ) : (
            <Loading label="Loading the figures" />
          )}
        </div>
      )}
    </section>
  );
}
