import { queryOptions } from "@tanstack/react-query";
import { api } from "../../api/client";

/** What people call the identity provider, or "" if there is none. */
export const providerQuery = queryOptions({
  queryKey: ["provider"],
  queryFn: async ({ signal }) => (await api.get("/sso", { signal })).name,
  staleTime: Number.POSITIVE_INFINITY,
});
