import { openSearchPanel, search, searchKeymap } from "@codemirror/search";
import { EditorView, keymap } from "@codemirror/view";
import { type RefObject, useEffect } from "react";

const control = {
  padding: "3px 10px",
  border: "1px solid var(--border-input)",
  borderRadius: "var(--radius)",
  background: "var(--surface)",
  color: "inherit",
  font: "inherit",
};

/** A panel to find and replace. The browser's own search misses the lines that are out of sight. */
export const searching = [
  search({ top: true, literal: true }),
  keymap.of(searchKeymap),
  EditorView.theme({
    ".cm-panels.cm-panels-top": {
      borderBottom: "1px solid var(--border)",
      background: "var(--surface-sunken)",
      color: "inherit",
    },
    ".cm-panel.cm-search": { padding: "var(--space-2) var(--gutter)" },
    ".cm-panel.cm-search label": { fontSize: "inherit" },
    ".cm-panel.cm-search [name=close]": {
      top: "var(--space-2)",
      padding: "0 var(--space-2)",
      color: "inherit",
      fontSize: "1.25rem",
    },
    // It would select every match, and there is only one cursor.
    ".cm-panel.cm-search [name=select]": { display: "none" },
    ".cm-textfield": control,
    ".cm-button, .cm-button:active": { ...control, cursor: "pointer" },
    ".cm-searchMatch": { background: "color-mix(in srgb, var(--warning) 22%, transparent)" },
    ".cm-searchMatch.cm-searchMatch-selected": { outline: "2px solid var(--warning)" },
  }),
];

/** Has Ctrl+F open the panel while the focus is elsewhere in the page, unless that is in a dialog. */
export function useFindKey(editor: RefObject<EditorView | undefined>): void {
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const isFind = (event.ctrlKey || event.metaKey) && event.key === "f" && !event.defaultPrevented;
      if (!isFind || !editor.current || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      openSearchPanel(editor.current);
    }
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, [editor]);
}
