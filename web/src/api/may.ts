import { queryOptions, useQueries } from "@tanstack/react-query";
import { api, type Schemas } from "./client";
import { covers, useMe } from "./me";

export type Sharing = Schemas["Sharing"];
/** What one may do with a workflow. */
export type Level = Sharing["may"][number];

export function workflowSharingQuery(name: string) {
  return queryOptions({
    queryKey: ["workflows", "sharing", name],
    queryFn: ({ signal }) => api.get("/workflows/{name}/sharing", { path: { name }, signal }),
  });
}

/** Tells what the person may do with a workflow, as in `may("edit")`. Until that is known, they may do nothing. */
export function useMay(workflow: string | undefined): (level: Level) => boolean {
  const may = useMayAll(workflow === undefined ? [] : [workflow]);
  return (level) => workflow !== undefined && may(level);
}

/** Tells what the person may do with every one of some workflows. */
export function useMayAll(workflows: string[]): (level: Level) => boolean {
  const { role } = useMe();
  const enabled = role !== "admin" && covers(role, "operator");
  const asked = useQueries({
    queries: [...new Set(workflows)].map((name) => ({ ...workflowSharingQuery(name), enabled })),
  });
  return (level) => role === "admin" || asked.every(({ data }) => data?.may.includes(level));
}
