export type Mapping = Record<string, unknown>;

export function without(mapping: Mapping, key: string): Mapping {
  return Object.fromEntries(Object.entries(mapping).filter(([name]) => name !== key));
}

/** Undefined removes the key. */
export function withKey(mapping: Mapping, key: string, value: unknown): Mapping {
  return value === undefined ? without(mapping, key) : { ...mapping, [key]: value };
}

export function unlessEmpty(mapping: Mapping): Mapping | undefined {
  return Object.keys(mapping).length > 0 ? mapping : undefined;
}
