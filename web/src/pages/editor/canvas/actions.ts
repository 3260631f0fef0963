import { createContext, type PointerEvent, useContext } from "react";
import type { Slot } from "./plan";

/** A step is waiting to be put somewhere else, or a Loop Back for its target. */
export interface Gesture {
  kind: "move" | "aim";
  /** The idOf the step. */
  part: string;
  /** It follows the pointer, and ends where that is let go. Otherwise it ends with a click. */
  dragged?: boolean;
}

/** What the diagram's parts can ask for. Each names a step, a branch or the trigger by its idOf. */
export interface Actions {
  choose: (part: string) => void;
  chooseSlot: (slot: Slot) => void;
  begin: (gesture: Gesture) => void;
  /** Begins the gesture if the pointer, which has just been pressed, is then dragged. */
  grab: (event: PointerEvent, gesture: Gesture) => void;
  addBranch: (part: string) => void;
}

/** It never changes, so that a part is drawn again only when its own props do. */
export const ActionsContext = createContext<{ current?: Actions }>({});

export function useActions() {
  return useContext(ActionsContext);
}
