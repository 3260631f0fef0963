import { type QueryClient, queryOptions, skipToken } from "@tanstack/react-query";
import { api } from "../../api/client";
import { betweenTimes, type Filters, startedQuery } from "../executions/filters";
import { workflowQuery } from "../workflows/queries";

const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const usualPeriod = "7d";

/** A workflow's figures, and the filters of the Executions list that select what they sum up. */
export function insightQuery(name: string, { started = usualPeriod, from, to, version }: Filters) {
  const period = { started, from, to };
  return queryOptions({
    queryKey: ["workflows", "insight", name, period, version],
    queryFn: async ({ signal }) => {
      const query = { ...startedQuery(period, Date.now()), version: Number(version) || undefined, timezone };
      const insight = await api.get("/workflows/{name}/insight", { path: { name }, query, signal });
      const among: Filters = { workflow: name, version, started: betweenTimes, from: insight.from, to: insight.before };
      return { insight, among };
    },
    refetchInterval: 5000,
  });
}

export function diagramQuery(name: string, version: number | undefined) {
  return queryOptions({
    queryKey: ["workflows", "diagram", name, version],
    queryFn: version
      ? ({ signal }) => api.get("/workflows/{name}/versions/{version}/diagram", { path: { name, version }, signal })
      : skipToken,
    staleTime: Number.POSITIVE_INFINITY,
  });
}

/** Asks for all that Insight needs while the page's code loads. The page shows what fails. */
export async function prefetchInsight(client: QueryClient, name: string, chosen: Filters): Promise<void> {
  const figures = insightQuery(name, chosen);
  await Promise.all([client.prefetchQuery(workflowQuery(name)), client.prefetchQuery(figures)]);
  const drawn = client.getQueryData(figures.queryKey)?.insight.diagramVersion;
  if (drawn) await client.prefetchQuery(diagramQuery(name, drawn));
}
