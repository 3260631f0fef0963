import { useState } from "react";
import { useMe } from "../../../api/me";
import type { Entered, FormField, Typed } from "../../../ui/fields/values";
import { remember } from "../draft/shelf";

interface Setup {
  /** What was entered in each field, with the field's name and its type at the time. */
  entered: [string, FormField["type"], Entered][];
  /** The trigger's value, where it has no fields. */
  json?: string;
  /** The id of each replaced step, and its output as JSON, or null while that is the server's example. */
  outputs: [string, string | null][];
}

/** How a person tests a workflow. Their browser keeps it for the next time. */
export function useSetup(name: string, fields: FormField[]) {
  const key = `test ${useMe().name} ${name}`;
  const [setup, setSetup] = useState(
    (): Setup => JSON.parse(localStorage.getItem(key) ?? '{"entered": [], "outputs": []}'),
  );
  const change = (part: (now: Setup) => Partial<Setup>) =>
    setSetup((now) => {
      const next = { ...now, ...part(now) };
      remember(key, JSON.stringify(next));
      return next;
    });

  const types = new Map(fields.map(({ name, type }) => [name, type]));
  const fitting = setup.entered.filter(([name, type]) => types.get(name) === type);
  return {
    typed: new Map(fitting.map(([name, , value]) => [name, value])),
    json: setup.json,
    outputs: new Map(setup.outputs),
    setTyped: (typed: Typed) =>
      change(() => ({ entered: [...typed].map(([name, value]) => [name, types.get(name) ?? "text", value]) })),
    setJson: (json: string) => change(() => ({ json })),
    /** Without an output, the steps really run. */
    setOutput: (steps: string[], output?: string | null) =>
      change(({ outputs }) => ({
        outputs: [
          ...outputs.filter(([id]) => !steps.includes(id)),
          ...(output === undefined ? [] : steps.map((id): [string, string | null] => [id, output])),
        ],
      })),
  };
}
