import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { ApiError, api, hasStatus, type Schemas } from "../../../api/client";
import { ifMatch, versionQuery } from "../../workflows/queries";
import type { Draft } from "../draft/useDraft";

/** Publishes the text that is on the page, or nothing. */
export function usePublishing(
  { name, version, published, changed, draft: stored }: Schemas["WorkflowDetail"],
  draft: Draft,
) {
  const client = useQueryClient();
  const newest = useQuery({ ...versionQuery(name, version), enabled: version > 0 });
  const inUse = newest.data?.source ?? (changed ? undefined : stored);
  const publish = useMutation({
    async mutationFn(_shown: string) {
      const headers = ifMatch(await draft.saved());
      return api.post("/workflows/{name}/publish", { path: { name }, headers });
    },
    onSettled: () => client.invalidateQueries({ queryKey: ["workflows"] }),
  });
  const live = published && inUse === draft.text;
  // What came of a try is told until the author changes the text. A conflict has a notice of its own.
  const untouched = publish.variables === draft.text;
  const overtaken = hasStatus(publish.error, 412) && draft.state.adopted?.draft === draft.text;
  return {
    /** Whether what would run is what the page shows. */
    live,
    pending: publish.isPending,
    error: publish.error instanceof ApiError && !live && (untouched || overtaken) ? publish.error : undefined,
    made: untouched ? publish.data?.version : undefined,
    publish: () => publish.mutate(draft.text),
  };
}

export type Publishing = ReturnType<typeof usePublishing>;
