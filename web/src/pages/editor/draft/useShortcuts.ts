import { useEffect, useEffectEvent } from "react";
import type { Draft } from "./useDraft";

/** What is typed in these is no part of the draft, so the browser's own undo applies. */
const apart = "dialog, [role=dialog], [popover], input[type=search], .cm-search input";

/** Undo, redo and save by keyboard, wherever in the page the focus is. */
export function useShortcuts({ undo, redo, saveNow }: Draft): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
    if (event.composedPath().some((node) => node instanceof Element && node.matches(apart))) return;
    // A keyboard without Latin letters has its shortcuts where a US one does.
    const letter = (/^[ -~]$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
    const action = { z: event.shiftKey ? redo : undo, y: redo, s: saveNow }[letter];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
