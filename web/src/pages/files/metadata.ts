import { isJsonObject, parseJson } from "../../api/json";

/** The keys that an edit changed, with null for those that it removed. What a workflow has set meanwhile stays. */
export function metadataChanges(before: unknown, text: string): Record<string, unknown> {
  let edited: unknown;
  try {
    edited = parseJson(text.trim() || "{}");
  } catch (error) {
    throw new Error(`The metadata is not JSON. ${error instanceof Error ? error.message : ""}`);
  }
  if (!isJsonObject(edited)) throw new Error("The metadata must be an object, in { }.");
  const was = new Map(Object.entries(isJsonObject(before) ? before : {}));
  const removed = [...was.keys()].filter((key) => !Object.hasOwn(edited, key)).map((key) => [key, null]);
  const set = Object.entries(edited).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(was.get(key)));
  return Object.fromEntries([...removed, ...set]);
}
