import { ArrowLeft, ArrowRight, CopyPlus, type LucideIcon, Move, Trash2 } from "lucide-react";
import type { KeyboardEvent } from "react";
import type { Selection } from "../contract";
import { stepAt } from "../source";
import type { Gesture } from "./actions";
import {
  type Change,
  deleteBranch,
  deleteStep,
  duplicateBranch,
  duplicateStep,
  moveBranch,
  moveStep,
  nextSlot,
} from "./changes";
import { idOf } from "./marks";
import type { Slot } from "./plan";

/** Something that can be done to what is selected. One with an icon has a button too. */
export interface Command {
  name: string;
  icon?: LucideIcon;
  /** As aria-keyshortcuts spells them. */
  keys: string[];
  run: () => Change | Gesture | undefined;
}

const deleting = { icon: Trash2, keys: ["Delete", "Backspace"] };
const duplicating = { icon: CopyPlus, keys: ["Control+D", "Meta+D"] };

export function commandsFor(text: string, { kind, path }: Selection, slots: Slot[]): Command[] {
  const step = stepAt(text, kind === "branch" ? path.slice(0, -2) : path);
  if (!step) return [];
  if (kind === "step") {
    const shift = (by: 1 | -1) => () => {
      const slot = nextSlot(text, step, slots, by);
      return slot && moveStep(text, step, slot);
    };
    return [
      { name: "Move the step", icon: Move, keys: ["M"], run: () => ({ kind: "move", part: idOf(path) }) },
      { name: "Move the step up", keys: ["Alt+ArrowUp"], run: shift(-1) },
      { name: "Move the step down", keys: ["Alt+ArrowDown"], run: shift(1) },
      { name: "Duplicate the step", ...duplicating, run: () => duplicateStep(text, step) },
      { name: "Delete the step", ...deleting, run: () => deleteStep(text, step) },
    ];
  }
  const at = Number(path.at(-1));
  const branch = step.branches[at];
  if (!branch) return [];
  const shift = (by: 1 | -1, name: string, icon: LucideIcon, keys: string[]) =>
    step.branches[at + by] ? [{ name, icon, keys, run: () => moveBranch(text, branch, by) }] : [];
  return [
    ...shift(-1, "Move the branch left", ArrowLeft, ["Alt+ArrowUp"]),
    ...shift(1, "Move the branch right", ArrowRight, ["Alt+ArrowDown"]),
    { name: "Duplicate the branch", ...duplicating, run: () => duplicateBranch(text, step, branch) },
    { name: "Delete the branch", ...deleting, run: () => deleteBranch(text, step, branch) },
  ];
}

export function shortcutOf({ key, altKey, ctrlKey, metaKey }: KeyboardEvent): string {
  const name = key.length === 1 ? key.toUpperCase() : key;
  return [ctrlKey && "Control", metaKey && "Meta", altKey && "Alt", name].filter(Boolean).join("+");
}
