import { parseJson } from "../../../../api/json";
import { holesOf } from "./syntax";

/** The list or object that a text spells as JSON. A hole may stand in one of its strings, or for a value. */
export function structureIn(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  let [json, end] = ["", 0];
  for (const { from, to } of holesOf(text)) {
    json += text.slice(end, from);
    const hole = JSON.stringify(text.slice(from, to));
    const isInString = json.replace(/\\./gs, "").split('"').length % 2 === 0;
    json += isInString ? hole.slice(1, -1) : hole;
    end = to;
  }
  try {
    return parseJson(json + text.slice(end));
  } catch {
    return undefined;
  }
}
