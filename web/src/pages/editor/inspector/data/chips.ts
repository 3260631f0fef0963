import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { type EditorState, type Extension, Facet, Prec } from "@codemirror/state";
import { Decoration, EditorView, keymap, WidgetType } from "@codemirror/view";
import { labelOf, type Sight } from "./sight";
import { type Hole, holesOf } from "./syntax";

type Open = (hole: Hole, chip: Element) => void;

class Chip extends WidgetType {
  constructor(
    readonly hole: Hole,
    readonly label: string | undefined,
    readonly open: Open,
  ) {
    super();
  }

  override eq({ hole, label }: Chip): boolean {
    return label === this.label && JSON.stringify(hole) === JSON.stringify(this.hole);
  }

  toDOM(): HTMLElement {
    const chip = document.createElement("span");
    chip.className = this.label ? "cm-chip" : "cm-chip cm-chip-code";
    chip.textContent = this.label ?? (this.hole.expression || "…");
    chip.title = this.hole.expression;
    chip.onclick = () => this.open(this.hole, chip);
    return chip;
  }
}

const holesIn = (state: EditorState) => holesOf(state.doc.toString());

function deleting(edge: "from" | "to") {
  return ({ state, dispatch }: EditorView): boolean => {
    const { empty, head } = state.selection.main;
    const hole = empty && holesIn(state).find((hole) => hole[edge] === head);
    if (hole) dispatch({ changes: { from: hole.from, to: hole.to }, userEvent: "delete" });
    return Boolean(hole);
  };
}

/** Shows each hole of a template as a chip with its name. The cursor, moved into one, opens it as text. */
export function chips(sight: Sight, open: Open): Extension {
  return [
    EditorView.decorations.compute(["doc", "selection"], (state) => {
      const { head } = state.selection.main;
      const closed = holesIn(state).filter(({ from, to }) => head <= from || head >= to);
      const chipOf = (hole: Hole) => new Chip(hole, labelOf(hole.expression, sight), open);
      return Decoration.set(
        closed.map((hole) => Decoration.replace({ widget: chipOf(hole) }).range(hole.from, hole.to)),
      );
    }),
    Prec.high(
      keymap.of([
        { key: "Backspace", run: deleting("to") },
        { key: "Delete", run: deleting("from") },
      ]),
    ),
    completion(sight, (before) => before.lastIndexOf("${{") > before.lastIndexOf("}}")),
    prose,
  ];
}

interface Offer {
  sight: Sight;
  inExpression: (before: string) => boolean;
}

// The sight changes at every pause in the typing. A new source of completions would close the open list.
const offer = Facet.define<Offer>();

function complete(context: CompletionContext) {
  const [{ sight, inExpression }] = context.state.facet(offer) as [Offer];
  const typed = context.matchBefore(/[\w.?]*/);
  const before = context.state.sliceDoc(0, context.pos);
  if (!typed || !(typed.text || context.explicit) || !inExpression(before) || /["'][\w.?]*$/.test(before)) return null;
  const paths = sight.entries.filter(({ expression }) => !expression.includes("("));
  const options = paths.map(({ expression, sample, type }) => ({ label: expression, detail: sample ?? type }));
  return { from: typed.from, options, validFor: /^[\w.?]*$/ };
}

const completing = autocompletion({ override: [complete], icons: false });

/** Completes the names that are in sight, wherever the text before the cursor ends in an expression. */
export function completion(sight: Sight, inExpression: Offer["inExpression"] = () => true): Extension {
  return [offer.of({ sight, inExpression }), completing, EditorView.lineWrapping, field];
}

export const oneLine = keymap.of([{ key: "Enter", run: () => true, shift: () => true }]);

const field = EditorView.theme({
  ".cm-content": { padding: "5px 0" },
  ".cm-line": { padding: "0 4px 0 10px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { maxWidth: "min(24rem, 90vw)", fontSize: "var(--text-xs)" },
});

const prose = EditorView.theme({
  ".cm-content": { fontFamily: "var(--font)", fontSize: "var(--text-md)" },
  ".cm-chip": {
    padding: "1px 6px",
    borderRadius: "5px",
    background: "var(--accent-soft)",
    color: "var(--accent-text)",
    fontSize: "var(--text-sm)",
    fontWeight: "500",
    cursor: "pointer",
    boxDecorationBreak: "clone",
  },
  ".cm-chip-code": { fontFamily: "var(--font-mono)", fontSize: "var(--text-xs)" },
});
