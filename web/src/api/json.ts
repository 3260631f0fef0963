declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** A JSON number that a JavaScript number would change, such as a 64-bit id. JSON.stringify writes its digits. */
export class ExactNumber {
  constructor(readonly digits: string) {}

  toJSON(): unknown {
    return JSON.rawJSON(this.digits);
  }

  toString(): string {
    return this.digits;
  }
}

/** JSON.parse, but a number that would not be written back as it came is an ExactNumber. */
export function parseJson(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source: string }) =>
    typeof value === "number" && context && String(value) !== context.source ? new ExactNumber(context.source) : value,
  );
}

export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}
