import { createContext, type ReactNode, use, useMemo } from "react";
import { isJsonObject } from "../../../api/json";
import type { DraftProps, Path } from "../contract";
import { set, valueAt } from "../source";
import { type Sight, sightOf } from "./data/sight";
import { type PlacedFault, placeFaults } from "./faults";
import { type Inspection, useInspection } from "./inspection";

/** The workflow, trigger, step or branch that a form is for. */
interface Part {
  draft: DraftProps;
  path: Path;
  value: Record<string, unknown>;
  faults: PlacedFault[];
  inspection?: Inspection;
  /** Why there is no inspection, if it has failed. */
  failure: Error | null;
  /** Changes the draft. Typing in one control is undone together. */
  change: (text: string) => void;
  /** Undefined removes the key. */
  setKey: (key: string, value: unknown) => void;
}

const PartContext = createContext<Part | undefined>(undefined);

const runs = new WeakMap<Element, string>();
let runCount = 0;

function runOf(control: Element | null): string | undefined {
  if (!control || control.matches("button, select, body")) return undefined;
  if (!runs.has(control)) runs.set(control, `control ${++runCount}`);
  return runs.get(control);
}

export function PartProvider({ draft, path, children }: { draft: DraftProps; path: Path; children: ReactNode }) {
  const { name, text, faults, onChange } = draft;
  const { data: inspection, error: failure } = useInspection(name, text, path);
  const value = valueAt(text, path);
  const change = (changed: string) => changed !== text && onChange(changed, runOf(document.activeElement));
  const part: Part = {
    draft,
    path,
    value: isJsonObject(value) ? value : {},
    faults: placeFaults(text, faults, path),
    inspection,
    failure,
    change,
    setKey: (key, value) => change(set(text, [...path, key], value)),
  };
  return <PartContext value={part}>{children}</PartContext>;
}

export function usePart(): Part {
  const part = use(PartContext);
  if (!part) throw new Error("A form's control is outside a PartProvider.");
  return part;
}

/** What an expression can read at a path from the part. */
export function useSight([key = ""]: Path): Sight {
  const data = usePart().inspection?.data;
  const roots = data && (Object.hasOwn(data, key) ? data[key] : data[""]);
  return useMemo(() => sightOf(roots), [roots]);
}
