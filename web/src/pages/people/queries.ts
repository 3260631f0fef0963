import { infiniteQueryOptions, keepPreviousData, queryOptions, useQueryClient } from "@tanstack/react-query";
import { api, type Schemas } from "../../api/client";
import { meQuery } from "../../api/me";

export type Person = Schemas["Person"];
export type Group = Schemas["Group"];

const key = "people";

export function peopleQuery(filter: { q?: string; group?: string }) {
  return infiniteQueryOptions({
    queryKey: [key, "accounts", filter],
    queryFn: ({ pageParam: cursor, signal }) => api.get("/people", { query: { ...filter, cursor }, signal }),
    initialPageParam: "",
    getNextPageParam: (page) => page.next || undefined,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
  });
}

/** Every group, since a person's form offers them all. */
export const groupsQuery = queryOptions({
  queryKey: [key, "groups"],
  queryFn: async ({ signal }) => {
    const groups: Group[] = [];
    let cursor = "";
    do {
      const page = await api.get("/groups", { query: { cursor, limit: 1000 }, signal });
      groups.push(...page.items);
      cursor = page.next;
    } while (cursor);
    return groups;
  },
});

/** Gives the function to call after any change to a person or group. */
export function useRefresh(): () => Promise<unknown> {
  const queryClient = useQueryClient();
  return () => Promise.all([[key], meQuery.queryKey].map((queryKey) => queryClient.invalidateQueries({ queryKey })));
}
