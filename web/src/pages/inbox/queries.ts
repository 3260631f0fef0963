import { queryOptions, useMutation, useQueryClient } from "@tanstack/react-query";
import { api } from "../../api/client";
import { summaryKey } from "./lists";
import { copiesPace } from "./SignedCopies";
import type { Task } from "./wording";

export function taskQuery(id: string) {
  return queryOptions({
    queryKey: ["task", id],
    queryFn: ({ signal }) => api.get("/tasks/{id}", { path: { id }, signal }),
    refetchInterval: ({ state: { data } }) =>
      (data && copiesPace(data, data.trail.at(-1))) || (data?.status === "open" && 3000),
  });
}

/** Changes a task, and shows it as the server then gives it. */
export function useTaskChange<Change>(id: string, send: (change: Change) => Promise<Task>) {
  const client = useQueryClient();
  const { queryKey } = taskQuery(id);
  return useMutation({
    mutationFn: send,
    onSuccess: async (task) => {
      // A reply that is on its way may be older.
      await client.cancelQueries({ queryKey });
      // A reply leaves out what has ceased to hold.
      const passing = { stranded: undefined, onBehalfOf: undefined };
      client.setQueryData(queryKey, (before) => before && { ...before, ...passing, ...task });
      void client.invalidateQueries({ queryKey: summaryKey });
      client.removeQueries({ queryKey: ["tasks"] });
    },
    // A refusal often means that someone else came first.
    onError: () => void client.invalidateQueries({ queryKey }),
  });
}
