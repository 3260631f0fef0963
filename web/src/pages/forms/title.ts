import type { Schemas } from "../../api/client";
import { inWords } from "../../ui/fields/values";

export function titleOf({ title, name }: Schemas["ListedForm"]): string {
  return title || inWords(name.replaceAll("-", " "));
}
