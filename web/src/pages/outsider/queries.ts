import { queryOptions, useMutation, useQueryClient } from "@tanstack/react-query";
import { api, type Schemas } from "../../api/client";
import { copiesPace } from "../inbox/SignedCopies";

export type LinkedTask = Schemas["LinkedTask"];

export function linkedTaskQuery(key: string) {
  return queryOptions({
    queryKey: ["linked-task", key],
    queryFn: ({ signal }) => api.get("/link/task", { headers: { "X-Link-Key": key }, signal }),
    refetchInterval: ({ state: { data } }) =>
      (data && copiesPace(data, data.answer)) || (data?.awaited === true && 30_000),
  });
}

export function useLinkedAnswer(key: string) {
  const client = useQueryClient();
  const { queryKey } = linkedTaskQuery(key);
  return useMutation({
    mutationFn: (body: Schemas["Answer"]) => api.post("/link/task/complete", { headers: { "X-Link-Key": key }, body }),
    onSuccess: async (task) => {
      // A reply that is on its way may be older.
      await client.cancelQueries({ queryKey });
      client.setQueryData(queryKey, task);
    },
    // A refusal often means that someone else came first.
    onError: () => void client.invalidateQueries({ queryKey }),
  });
}
