// The query of a page's URL is plain text, with a name repeated for a list. The router's own format reads each
// value as JSON, which would turn a search for 007 or a long id into another number.

export function parseSearch(search: string): Record<string, string | string[]> {
  const params = new URLSearchParams(search);
  return Object.fromEntries(
    [...params].map(([name, value]) => [name, params.getAll(name).length > 1 ? params.getAll(name) : value]),
  );
}

export function stringifySearch(search: Record<string, unknown>): string {
  const params = new URLSearchParams();
  for (const [name, values] of Object.entries(search)) {
    for (const value of [values].flat()) {
      if (value !== undefined && value !== null && value !== "") params.append(name, String(value));
    }
  }
  return params.size > 0 ? `?${params}` : "";
}

/** The values of one parameter. */
export function textList(value: unknown): string[] {
  return [value].flat().filter((text): text is string => typeof text === "string" && text !== "");
}

/** A route's validateSearch for parameters that each hold one optional text. */
export function textParams<Name extends string>(...names: Name[]) {
  return (search: Record<string, unknown>) =>
    Object.fromEntries(names.map((name) => [name, textList(search[name]).at(-1)])) as { [N in Name]?: string };
}
