import { standardKeymap } from "@codemirror/commands";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, placeholder as showPlaceholder } from "@codemirror/view";
import { type Ref, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef } from "react";
import { changeBetween } from "./change";
import { theme } from "./theme";

interface CodeEditorProps {
  value: string;
  onChange: (value: string) => void;
  /** Its name for a screen reader. A <label> cannot reach into it. */
  label: string;
  placeholder?: string;
  invalid?: boolean;
  /** Keep it the same from one render to the next: a new one reconfigures the editor. */
  extensions?: Extension;
  /** Of the box around it, which has no border or size of its own. */
  className?: string;
  ref?: Ref<EditorView | undefined>;
}

const fromProps = Annotation.define<true>();
const settings = new Compartment();

/**
 * A controlled CodeMirror. It has no undo of its own, since the page's covers it. It lives in a shadow root, because
 * only there does CodeMirror adopt its style sheets instead of writing a <style>, which the page's policy forbids.
 * So style it with EditorView.theme; the page's custom properties reach it.
 */
export function CodeEditor(props: CodeEditorProps) {
  const { value, onChange, label, placeholder, invalid, extensions, className, ref } = props;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const changed = useEffectEvent(onChange);
  const initial = useEffectEvent(() => value);

  useLayoutEffect(() => {
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: "open" });
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((each) => each.annotation(fromProps))) changed(state.doc.toString());
    });
    const state = EditorState.create({
      doc: initial(),
      extensions: [settings.of([]), keymap.of(standardKeymap), theme, listener],
    });
    const created = new EditorView({ state, root, parent: root });
    view.current = created;
    return () => created.destroy();
  }, []);

  useLayoutEffect(() => {
    const attributes = { "aria-label": label, "aria-invalid": String(invalid === true), tabindex: "0" };
    view.current?.dispatch({
      effects: settings.reconfigure([
        extensions ?? [],
        EditorView.contentAttributes.of(attributes),
        placeholder ? showPlaceholder(placeholder) : [],
      ]),
    });
  }, [extensions, label, invalid, placeholder]);

  useLayoutEffect(() => {
    if (!view.current) return;
    const { state, hasFocus } = view.current;
    const changes = changeBetween(state.doc.toString(), state.toText(value).toString());
    if (!changes) return;
    // After an undo the cursor goes to what changed.
    const cursor = hasFocus && { selection: { anchor: changes.from + changes.insert.length }, scrollIntoView: true };
    view.current.dispatch({ changes, annotations: fromProps.of(true), ...cursor });
  }, [value]);

  useImperativeHandle(ref, () => view.current, []);
  return <div ref={host} className={className} />;
}
