import { queryOptions } from "@tanstack/react-query";
import { api } from "../../api/client";

export function workflowQuery(name: string) {
  return queryOptions({
    queryKey: ["workflows", "one", name],
    queryFn: ({ signal }) => api.get("/workflows/{name}", { path: { name }, signal }),
    refetchInterval: ({ state }) => state.data && 10_000,
  });
}

export function versionQuery(name: string, version: number) {
  return queryOptions({
    queryKey: ["version", name, version],
    queryFn: ({ signal }) => api.get("/workflows/{name}/versions/{version}", { path: { name, version }, signal }),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

/** The header with which a save or a publish is refused if the draft is no longer of this revision. */
export function ifMatch(revision: string): Record<string, string> {
  return { "If-Match": `"${revision}"` };
}
