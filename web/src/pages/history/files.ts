import { isJsonObject } from "../../api/json";

export interface FileValue {
  id: string;
  name: string;
}

/** The files that a value holds at any depth, each once, the outermost first. */
export function filesIn(value: unknown): FileValue[] {
  const files = new Map<string, FileValue>();
  const values = [value];
  for (const next of values) {
    if (isFile(next)) files.set(next.id, { id: next.id, name: next.name });
    else if (Array.isArray(next) || isJsonObject(next)) for (const inner of Object.values(next)) values.push(inner);
  }
  return [...files.values()];
}

/** A file has all these keys, or is one that a signature lists. */
const shapes = [
  ["folder", "size", "type", "metadata"],
  ["size", "sha256"],
];

function isFile(value: unknown): value is FileValue {
  return (
    isJsonObject(value) &&
    typeof value.id === "string" &&
    typeof value.name === "string" &&
    shapes.some((keys) => keys.every((key) => key in value))
  );
}
