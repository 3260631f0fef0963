import { EditorView } from "@codemirror/view";

/** The app's colours, which follow the reader's choice of light or dark by themselves. */
export const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", fontSize: "var(--text-sm)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.6" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-placeholder": { color: "var(--text-muted)" },
  ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--text-muted)" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "color-mix(in srgb, var(--accent) 8%, transparent)" },
  ".cm-tooltip": {
    overflow: "hidden",
    border: "1px solid var(--border-strong)",
    borderRadius: "var(--radius)",
    background: "var(--surface)",
    boxShadow: "var(--shadow-lg)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "var(--accent)", color: "#fff" },
  ".cm-diagnostic": { maxWidth: "36rem", fontFamily: "var(--font)" },
});
