import { type ComponentProps, useState } from "react";
import { type ControlProps, type KeyControlProps, scalarOf } from "./control";

export interface Option {
  value: string;
  title: string;
}

interface ChoiceInputProps extends Omit<ControlProps<string>, "path"> {
  options: Option[];
  /** What choosing nothing is called. */
  absent?: string;
}

/** One of a few. A value that is none of them stays on offer, and so is never changed unasked. */
export function ChoiceInput({ label, value, options, absent = "Default", onChange }: ChoiceInputProps) {
  const isStrange = value !== "" && !options.some((option) => option.value === value);
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value || undefined)}>
      <option value="">{absent}</option>
      {[...options, ...(isStrange ? [{ value, title: value }] : [])].map(({ value, title }) => (
        <option key={value} value={value}>
          {title}
        </option>
      ))}
    </select>
  );
}

export function optionsOf(words: string[] = []): Option[] {
  return words.map((value) => ({ value, title: value.charAt(0).toUpperCase() + value.slice(1).replaceAll("_", " ") }));
}

export function CountInput({ label, formKey, value, onChange }: KeyControlProps<string>) {
  return (
    <input
      type="number"
      aria-label={label}
      min={formKey.min ?? 0}
      max={formKey.max}
      value={value}
      onChange={({ target }) => onChange(target.value === "" ? undefined : scalarOf(String(target.valueAsNumber)))}
    />
  );
}

const units = { ms: "milliseconds", s: "seconds", m: "minutes", h: "hours", d: "days" };

/** An amount and a unit, or one of some words such as "ever". A duration of several units is shown as text. */
export function DurationInput({ label, value, words = [], onChange }: ControlProps<string> & { words?: string[] }) {
  const [chosen, setChosen] = useState("m");
  const [isText, setIsText] = useState(false);
  const isWord = words.includes(value);
  const [fits, amount = "", unit = isWord ? value : chosen] = /^(?:(\d*\.?\d+)(ms|s|m|h|d))?$/.exec(value) ?? [];
  if (isText || (fits === undefined && !isWord)) {
    return (
      <input
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value || undefined)}
        onFocus={() => setIsText(true)}
        onBlur={() => setIsText(false)}
      />
    );
  }
  function write(amount: string, unit: string) {
    if (words.includes(unit)) return onChange(unit);
    setChosen(unit);
    onChange(amount === "" ? undefined : `${amount.replace("-", "")}${unit}`);
  }
  return (
    <div className="inline">
      {!isWord && (
        <input
          type="number"
          aria-label={label}
          min={0}
          step="any"
          value={amount}
          onChange={(event) => write(event.target.value, unit)}
        />
      )}
      <select aria-label={`Unit of ${label}`} value={unit} onChange={(event) => write(amount, event.target.value)}>
        {[...Object.entries(units), ...words.map((word) => [word, word])].map(([value, title]) => (
          <option key={value} value={value}>
            {title}
          </option>
        ))}
      </select>
    </div>
  );
}

interface NameInputProps extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  value: string;
  /** Says why a name cannot be taken. */
  refuse: (name: string) => string | undefined;
  onRename: (name: string) => void;
}

/** A name that other things go by. It changes on Enter or on leaving, and never to one that is refused. */
export function NameInput({ value, refuse, onRename, ...input }: NameInputProps) {
  const [typed, setTyped] = useState<string>();
  const name = typed?.trim() ?? value;
  const why = name === value ? undefined : refuse(name);
  function commit() {
    setTyped(undefined);
    if (name !== value && !why) onRename(name);
  }
  return (
    <div className="field">
      <input
        {...input}
        autoComplete="off"
        spellCheck={false}
        aria-invalid={why ? true : undefined}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={({ key }) => (key === "Enter" && !why ? commit() : key === "Escape" && setTyped(undefined))}
        onBlur={commit}
      />
      {why && (
        <p className="field-error" role="alert">
          {why}
        </p>
      )}
    </div>
  );
}

export function Suggestions({ options, onPick }: { options: Option[]; onPick: (value: string) => void }) {
  if (options.length === 0) return null;
  return (
    <div className="suggestions">
      {options.slice(0, 6).map(({ value, title }) => (
        // The focus stays in the control, which would otherwise take what is half typed in it.
        <button key={value} type="button" onMouseDown={(event) => event.preventDefault()} onClick={() => onPick(value)}>
          <span className="visually-hidden">Use </span>
          {title}
        </button>
      ))}
    </div>
  );
}
