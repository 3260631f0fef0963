import "./json-view.css";
import { ChevronRight } from "lucide-react";
import { useMemo, useState } from "react";
import { isJsonObject } from "../api/json";
import { formatCount, plural } from "./format";

const entriesAtOnce = 50;
const charactersAtOnce = 1000;

/** Users' JSON as a tree. Only what is unfolded is drawn, a part at a time, so its size does not matter. */
export function JsonView({ value }: { value: unknown }) {
  return (
    <div className="json">
      {sizeOf(value) > 0 ? <Entries value={value as object} depth={0} /> : <Leaf value={value} />}
    </div>
  );
}

function sizeOf(value: unknown): number {
  if (Array.isArray(value)) return value.length;
  return isJsonObject(value) ? Object.keys(value).length : 0;
}

/** A few plain values, which fit on their name's line. */
function isShortList(value: unknown): value is unknown[] {
  const isBrief = (item: unknown) => !Array.isArray(item) && !isJsonObject(item) && String(item).length <= 24;
  return Array.isArray(value) && value.length > 0 && value.length <= 6 && value.every(isBrief);
}

function Entries({ value, depth }: { value: object; depth: number }) {
  const [shown, setShown] = useState(entriesAtOnce);
  const keys = useMemo(() => (Array.isArray(value) ? undefined : Object.keys(value)), [value]);
  const size = keys?.length ?? sizeOf(value);
  const names = keys?.slice(0, shown) ?? Array.from({ length: Math.min(size, shown) }, (_, index) => String(index));
  return (
    <ul>
      {names.map((name) => (
        <Entry key={name} name={name} value={Reflect.get(value, name)} depth={depth} few={size <= 10} />
      ))}
      {size > shown && (
        <li>
          <button type="button" className="json-more" onClick={() => setShown(shown * 3)}>
            Show more ({formatCount(size - shown)} left)
          </button>
        </li>
      )}
    </ul>
  );
}

function Entry({ name, value, depth, few }: { name: string; value: unknown; depth: number; few: boolean }) {
  const size = useMemo(() => sizeOf(value), [value]);
  const [open, setOpen] = useState(few && depth < 2 && size <= 8);
  const key = <span className="json-key">{name === "" ? '""' : name}</span>;
  if (size === 0 || isShortList(value)) {
    return (
      <li>
        {key} <Leaf value={value} />
      </li>
    );
  }
  return (
    <li>
      <button type="button" className="json-fold" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        {key}{" "}
        <span className="json-note">
          {Array.isArray(value) ? `list of ${formatCount(size)}` : plural(size, "field")}
        </span>
      </button>
      {open && <Entries value={value as object} depth={depth + 1} />}
    </li>
  );
}

function Leaf({ value }: { value: unknown }) {
  if (typeof value === "string") return <Text text={value} />;
  if (isShortList(value)) return <span>[{value.map((item) => JSON.stringify(item)).join(", ")}]</span>;
  if (Array.isArray(value)) return <span className="json-note">empty list</span>;
  if (isJsonObject(value)) return <span className="json-note">no fields</span>;
  return <span className={value === null ? "json-note" : "json-literal"}>{String(value)}</span>;
}

function Text({ text }: { text: string }) {
  const [shown, setShown] = useState(charactersAtOnce);
  return (
    <>
      <span className="json-text">{text.slice(0, shown)}</span>
      {text.length > shown && (
        <button type="button" className="json-more" onClick={() => setShown(Math.min(shown * 5, shown + 100_000))}>
          Show more ({plural(text.length - shown, "character")} left)
        </button>
      )}
    </>
  );
}
