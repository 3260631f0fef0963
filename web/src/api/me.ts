import { queryOptions, useSuspenseQuery } from "@tanstack/react-query";
import { fetchText } from "./client";
import { parseJson } from "./json";

export type Role = "participant" | "operator" | "editor" | "admin";
export type Me = { name: string; role: Role; groups: string[] };

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: async ({ signal }) => parseJson(await fetchText("/api/v1/me", { signal })) as Me,
  staleTime: 60_000,
});

/** Who is signed in. Only for pages inside the shell. */
export function useMe(): Me {
  return useSuspenseQuery(meQuery).data;
}

const rank: Record<Role, number> = { participant: 0, operator: 1, editor: 2, admin: 3 };

/** Whether a role may do all that the needed one may. */
export function covers(role: Role, needed: Role): boolean {
  return rank[role] >= rank[needed];
}
