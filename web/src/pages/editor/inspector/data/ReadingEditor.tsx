import { ChevronDown, Trash2, X } from "lucide-react";
import { useMemo, useState } from "react";
import { Button } from "../../../../ui/Button";
import { CodeEditor } from "../../code/CodeEditor";
import type { Path } from "../../contract";
import { useSight } from "../Part";
import { completion } from "./chips";
import { PickButton } from "./DataPicker";
import { Preview } from "./Preview";
import type { Datum } from "./sight";
import { expressionOf, isLiteral, isNumber, readingOf, spelledText } from "./syntax";

interface ExpressionProps {
  label: string;
  path: Path;
  expression: string;
  onChange: (expression: string) => void;
}

/** An expression as text, with completion of the names that are in sight. */
export function ExpressionInput({ label, path, expression, onChange }: ExpressionProps) {
  const sight = useSight(path);
  const extensions = useMemo(() => completion(sight), [sight]);
  return (
    <CodeEditor className="code-field" label={label} value={expression} extensions={extensions} onChange={onChange} />
  );
}

/** The name of what an expression reads, as a button that picks something else. */
export function DatumButton({ label, path, expression, onPick }: Omit<ExpressionProps, "onChange"> & Picking) {
  const name = useSight(path).find(expression)?.label;
  return (
    <PickButton className="datum" label={`${label}: ${name ?? expression}`} path={path} onPick={onPick}>
      {name ? <span className="truncate">{name}</span> : <code className="truncate">{expression}</code>}
      <ChevronDown />
    </PickButton>
  );
}

interface Picking {
  onPick: (datum: Datum) => void;
}

/** A text or a number that is typed, or else data that is picked. `like` is what it is to be set against. */
export function OperandInput({ label, path, expression, like, onChange }: ExpressionProps & { like?: Datum }) {
  const [typed, setTyped] = useState<string>();
  const onPick = (datum: Datum) => onChange(datum.expression);
  if (!isLiteral(expression)) {
    return (
      <div className="inline">
        <DatumButton label={label} path={path} expression={expression} onPick={onPick} />
        <Button small variant="quiet" icon={X} aria-label={`Clear ${label}`} onClick={() => onChange('""')} />
      </div>
    );
  }
  const text = spelledText(expression) ?? expression;
  function type(text: string) {
    // What is not yet a number, such as "-" or "1.", is no reason to compare a number with a text.
    const isWaiting = like?.type === "number" && !isNumber(text);
    setTyped(isWaiting ? text : undefined);
    if (!isWaiting) onChange(isNumber(text) && like?.type !== "text" ? text : JSON.stringify(text));
  }
  return (
    <div className="inline">
      {like?.options ? (
        <select aria-label={label} value={text} onChange={(event) => type(event.target.value)}>
          {[...new Set([...like.options, text])].map((option) => (
            <option key={option}>{option}</option>
          ))}
        </select>
      ) : (
        <input
          aria-label={label}
          aria-invalid={typed === undefined ? undefined : true}
          inputMode={like?.type === "number" ? "decimal" : undefined}
          value={typed ?? text}
          onChange={(event) => type(event.target.value)}
          onBlur={() => setTyped(undefined)}
        />
      )}
      <PickButton label={`Use data for ${label}`} path={path} onPick={onPick} />
    </div>
  );
}

interface ReadingEditorProps extends Omit<ExpressionProps, "label"> {
  onRemove: () => void;
  onDone: () => void;
}

/** One hole of a template: what it reads and its default, and the same as an expression. */
export function ReadingEditor({ path, expression, onChange, onRemove, onDone }: ReadingEditorProps) {
  const sight = useSight(path);
  const reading = readingOf(expression);
  return (
    <div className="reading">
      {reading && (
        <>
          <div className="field">
            <span className="key-title">Data</span>
            <DatumButton
              label="Data"
              path={path}
              expression={reading.source}
              onPick={(datum) => onChange(expressionOf({ ...reading, source: datum.expression }))}
            />
          </div>
          <div className="field">
            <span className="key-title">If that is empty</span>
            <OperandInput
              label="Default"
              path={path}
              expression={reading.fallback ?? '""'}
              like={sight.find(reading.source)}
              onChange={(fallback) => onChange(expressionOf({ ...reading, fallback }))}
            />
          </div>
        </>
      )}
      <div className="field">
        <span className="key-title">As an expression</span>
        <ExpressionInput label="Expression" path={path} expression={expression} onChange={onChange} />
      </div>
      <Preview path={path} />
      <div className="actions">
        <Button small variant="danger" icon={Trash2} onClick={onRemove}>
          Remove
        </Button>
        <Button small variant="primary" onClick={onDone}>
          Done
        </Button>
      </div>
    </div>
  );
}
