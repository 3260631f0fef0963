import { isJsonObject } from "../../../api/json";
import type { FormKey, PartType } from "./catalogue";
import { type Mapping, unlessEmpty, withKey, without } from "./mapping";

function only(keys: FormKey[], value: unknown): Mapping {
  const entries = isJsonObject(value) ? Object.entries(value) : [];
  return Object.fromEntries(entries.filter(([name]) => keys.some((key) => key.name === name)));
}

/** A step or a trigger as another type. It keeps the keys and parameters that the new type has too. */
export function retyped(part: Mapping, { type, keys, start }: PartType): Mapping {
  const changed: Mapping = { ...start, ...only(keys, part), type };
  if (part.type === "todo") delete changed.todo;
  const paramsKey = keys.find(({ name }) => name === "with");
  if (paramsKey?.kind !== "record") return paramsKey ? without(changed, "with") : changed;

  const params = paramsKey.keys ?? [];
  const asksForTitle = params.some(({ name, required }) => name === "title" && required);
  const kept = {
    ...(asksForTitle && part.title !== undefined && { title: part.title }),
    ...only(params, start.with),
    ...only(params, part.with),
  };
  return withKey(changed, "with", unlessEmpty(kept));
}
