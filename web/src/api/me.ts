import { queryOptions, useSuspenseQuery } from "@tanstack/react-query";
import { actOnlyAs, api, type Schemas } from "./client";

export type Me = Schemas["Me"];
export type Role = Me["role"];

export const meQuery = queryOptions({
  queryKey: ["me"],
  async queryFn({ signal }) {
    const me = await api.get("/me", { signal });
    actOnlyAs(me.name);
    return me;
  },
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
