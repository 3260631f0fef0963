import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, type Schemas } from "../../../api/client";
import type { Path } from "../contract";

export type Inspection = Schemas["Inspection"];

export function pointerTo(path: Path): string {
  return path.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** What the part of a draft at a path can read, and what its expressions yield. */
export function inspectionQuery(name: string, text: string, path: Path) {
  const at = pointerTo(path);
  return queryOptions({
    queryKey: ["inspection", name, at, text],
    queryFn: ({ signal }) => api.post("/workflows/{name}/inspect", { path: { name }, query: { at }, text, signal }),
    gcTime: 5000,
  });
}

/** A value, once it has stopped changing. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), 250);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** Follows the draft whenever the typing pauses. */
export function useInspection(name: string, text: string, path: Path) {
  return useQuery({ ...inspectionQuery(name, useSettled(text), path), placeholderData: keepPreviousData });
}
