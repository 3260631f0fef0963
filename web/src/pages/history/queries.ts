import { queryOptions } from "@tanstack/react-query";
import { api, fetchText, type Schemas } from "../../api/client";
import { hasEnded, type Overview, type Preview, readOnly } from "./model";

/** Begins the key of all that changes as an execution goes on, but for its overview. */
export function historyKey(id: string) {
  return ["history", id] as const;
}

/** How often to ask again, in milliseconds, or false once nothing more will change by itself. */
export type Pace = number | false;

export function paceOf(overview: Overview | undefined): Pace {
  if (!overview || (hasEnded(overview.execution.status) && overview.lagSeconds === 0)) return false;
  return overview.execution.status === "waiting" ? 2000 : 1000;
}

/** How often to ask whether someone has retried an execution that has ended. */
const endedPace = 3000;

/** Most executions are short, so a page asks more often for its first few times. */
const eager = { pace: 200, times: 10 };

export function overviewQuery(id: string) {
  return queryOptions({
    queryKey: ["overview", id],
    queryFn: ({ signal }) => api.get("/executions/{id}/overview", { path: { id }, signal }),
    refetchInterval: ({ state: { data, dataUpdateCount, errorUpdateCount } }) => {
      const asked = dataUpdateCount + errorUpdateCount;
      if (paceOf(data) && data?.execution.status !== "waiting" && asked <= eager.times) return eager.pace;
      const mayGoOn = data !== undefined && (data.execution.status !== "succeeded" || data.failure !== undefined);
      return paceOf(data) || (mayGoOn && endedPace);
    },
  });
}

export function earlierOverviewQuery(id: string, attempt: number | undefined) {
  return queryOptions({
    queryKey: ["earlier overview", id, attempt],
    queryFn: async ({ signal }) => {
      const overview = await api.get("/executions/{id}/overview", { path: { id }, query: { attempt }, signal });
      return { ...readOnly(overview), lagSeconds: 0 };
    },
    enabled: attempt !== undefined,
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function pathQuery(id: string, flow: string[], attempt?: number) {
  return queryOptions({
    queryKey: [...historyKey(id), "path", flow, attempt],
    queryFn: ({ signal }) => api.get("/executions/{id}/path", { path: { id }, query: { flow, attempt }, signal }),
  });
}

export function diagramQuery({ id, workflow }: Schemas["Execution"], version: number) {
  return queryOptions({
    queryKey: ["diagram", workflow, version],
    queryFn: ({ signal }) => api.get("/executions/{id}/diagram", { path: { id }, query: { version }, signal }),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

/** The JSON text of a whole value. It may be 32 MiB, so it is dropped as soon as nothing shows it. */
export function valueQuery(preview: Preview | undefined) {
  return queryOptions({
    queryKey: ["value", preview?.href],
    queryFn: ({ signal }) => (preview ? fetchText(preview.href, { signal }) : ""),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
}
