import { queryOptions, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Schemas } from "../../../api/client";
import { refusesText } from "./autosave";

const retryMs = 3000;

export function checkQuery(name: string, text: string) {
  return queryOptions({
    queryKey: ["check", name, text],
    queryFn: ({ signal }) => api.post("/workflows/{name}/check", { path: { name }, text, signal }),
    gcTime: 0,
  });
}

/** The server's faults for the last text about which it has answered. */
export function useFaults(name: string, text: string, first: Schemas["Fault"][]) {
  const { data, error } = useQuery({
    ...checkQuery(name, text),
    refetchInterval: ({ state }) => state.error !== null && !refusesText(state.error) && retryMs,
  });
  const [faults, setFaults] = useState(first);
  // The same faults keep their identity, which spares the diagram a redraw.
  if (data && JSON.stringify(data.faults) !== JSON.stringify(faults)) setFaults(data.faults);
  return { faults, unchecked: error !== null };
}
