import type { Schemas } from "../../api/client";
import { ExactNumber } from "../../api/json";

export type FormField = Schemas["Field"];

/** What has been typed or ticked, by the field's name. A field that is untouched holds its default. */
export type Typed = ReadonlyMap<string, string | boolean>;

/** A name from a definition, for people: "due_date" and "dueDate" give "Due date". */
export function inWords(name: string): string {
  const words = name.replace(/_+/g, " ").replace(/(?<=\p{Ll})\p{Lu}(?=\p{Ll})/gu, (first) => ` ${first.toLowerCase()}`);
  return words.trim().replace(/^./u, (first) => first.toUpperCase()) || name;
}

export function labelOf(field: FormField): string {
  return field.title || inWords(field.name);
}

export function shownIn(field: FormField, typed: Typed): string | boolean {
  return typed.get(field.name) ?? (field.type === "checkbox" ? field.default === true : String(field.default ?? ""));
}

/** A number as people write it, with every digit kept. A comma is refused: 1,500 means two things. */
function readNumber(text: string): ExactNumber | undefined {
  const parts = /^([+-]?)(?=\.?\d)0*(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i.exec(text.replace("−", "-"));
  if (!parts) return undefined;
  const [, sign, whole, fraction, exponent = ""] = parts;
  return new ExactNumber(`${sign === "-" ? "-" : ""}${whole || "0"}${fraction ? `.${fraction}` : ""}${exponent}`);
}

/** The values to send, and what is wrong with which field. */
export function readForm(fields: FormField[], typed: Typed) {
  const values = new Map<string, unknown>();
  const errors = new Map<string, string>();
  for (const field of fields) {
    const shown = shownIn(field, typed);
    if (typeof shown === "boolean") {
      values.set(field.name, shown);
    } else if (shown.trim() === "") {
      if (field.required && field.default === undefined) {
        errors.set(field.name, field.type === "choice" ? "Choose one." : "Fill this in.");
      }
    } else if (field.type === "number") {
      const number = readNumber(shown.trim());
      if (number) values.set(field.name, number);
      else errors.set(field.name, "Write a number with no commas, spaces or units, such as 1250.50.");
    } else {
      values.set(field.name, field.type === "text" ? shown.trim() : shown);
    }
  }
  return { values: Object.fromEntries(values), errors };
}
