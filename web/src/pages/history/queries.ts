import { queryOptions } from "@tanstack/react-query";
import { api, fetchText, type Schemas } from "../../api/client";
import { hasEnded, type Overview, type Preview } from "./model";

/** Begins the key of all that changes as an execution goes on, but for its overview. */
export function historyKey(id: string) {
  return ["history", id] as const;
}

/** How often to ask again, in milliseconds, or false once nothing more will change. */
export type Pace = number | false;

export function paceOf(overview: Overview | undefined): Pace {
  if (!overview || (hasEnded(overview.execution.status) && overview.lagSeconds === 0)) return false;
  return overview.execution.status === "waiting" ? 2000 : 1000;
}

export function overviewQuery(id: string) {
  return queryOptions({
    queryKey: ["overview", id],
    queryFn: ({ signal }) => api.get("/executions/{id}/overview", { path: { id }, signal }),
    refetchInterval: (query) => paceOf(query.state.data),
  });
}

export function pathQuery(id: string, flow: string[]) {
  return queryOptions({
    queryKey: [...historyKey(id), "path", flow],
    queryFn: ({ signal }) => api.get("/executions/{id}/path", { path: { id }, query: { flow }, signal }),
  });
}

export function diagramQuery({ id, workflow, version }: Schemas["Execution"]) {
  return queryOptions({
    queryKey: ["diagram", workflow, version],
    queryFn: ({ signal }) => api.get("/executions/{id}/diagram", { path: { id }, signal }),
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
