import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ChevronLeft, ChevronRight, Download, Paperclip, UnfoldVertical } from "lucide-react";
import { use, useMemo, useState } from "react";
import { parseJson } from "../../api/json";
import { Button } from "../../ui/Button";
import { CopyButton } from "../../ui/CopyButton";
import { downloadUrl } from "../../ui/fields/FileLink";
import { formatBytes, formatCount } from "../../ui/format";
import { JsonView } from "../../ui/JsonView";
import { Notice } from "../../ui/States";
import { HistoryContext } from "./context";
import { filesIn } from "./files";
import type { Preview } from "./model";
import { valueQuery } from "./queries";

/** Parsing more bytes than this would hold up the page, so a larger value stays text. */
export const maxParsedBytes = 1_000_000;
const partLength = 10_000;

interface ValueProps {
  name: string;
  value: unknown;
  preview?: Preview;
}

/** A named value of a step or a scope. It draws nothing if there is none. */
export function Value({ name, value, preview }: ValueProps) {
  if (preview) return <LongValue key={preview.href} name={name} preview={preview} />;
  if (value === undefined) return null;
  return (
    <figure className="value" aria-label={name}>
      <figcaption>
        <span>{name}</span>
        <CopyButton text={() => JSON.stringify(value, null, 2)} label={`Copy: ${name}`} />
      </figcaption>
      <JsonView value={value} />
      <FileLinks value={value} />
    </figure>
  );
}

function LongValue({ name, preview }: { name: string; preview: Preview }) {
  const [wanted, setWanted] = useState(false);
  const { data: text, error, isFetching, refetch } = useQuery({ ...valueQuery(preview), enabled: wanted });
  const parsed = useMemo(
    () => (text !== undefined && preview.size <= maxParsedBytes ? parseJson(text) : undefined),
    [text, preview.size],
  );
  const shown = wanted && text !== undefined;
  return (
    <figure className="value" aria-label={name}>
      <figcaption>
        <span>{name}</span>
        <a className="button quiet small" href={preview.href} download={`${name.toLowerCase()}.json`}>
          <Download /> Download
        </a>
      </figcaption>
      {!shown ? (
        <p className="json prose">{preview.text.slice(0, 240)}…</p>
      ) : parsed !== undefined ? (
        <>
          <JsonView value={parsed} />
          <FileLinks value={parsed} />
        </>
      ) : (
        <Parts text={text} />
      )}
      {error && <Notice tone="danger">{error.message}</Notice>}
      <div>
        <Button small icon={UnfoldVertical} busy={isFetching} onClick={() => (error ? refetch() : setWanted(!wanted))}>
          {shown ? "Show less" : `Show all ${formatBytes(preview.size)}`}
        </Button>
      </div>
    </figure>
  );
}

const filesAtOnce = 12;

function FileLinks({ value }: { value: unknown }) {
  const files = useMemo(() => filesIn(value), [value]);
  const [shown, setShown] = useState(filesAtOnce);
  const history = use(HistoryContext);
  // Whoever was shown only this execution does not find its files on the files page.
  const shared = history && !history.overview.may.includes("view") ? history.id : undefined;
  if (files.length === 0) return null;
  return (
    <ul className="value-files" aria-label="Files">
      {files.slice(0, shown).map(({ id, name }) => (
        <li key={id}>
          {shared ? (
            <a href={downloadUrl(id, undefined, shared)} download className="button small">
              <Download /> <span className="truncate">{name}</span>
            </a>
          ) : (
            <Link to="/files" search={{ file: id }} className="button small">
              <Paperclip /> <span className="truncate">{name}</span>
            </Link>
          )}
        </li>
      ))}
      {files.length > shown && (
        <li>
          <Button small variant="quiet" onClick={() => setShown(shown * 4)}>
            Show more ({formatCount(files.length - shown)} left)
          </Button>
        </li>
      )}
    </ul>
  );
}

function Parts({ text }: { text: string }) {
  const [part, setPart] = useState(0);
  const parts = Math.ceil(text.length / partLength);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre key={part} className="json prose value-part" tabIndex={0}>
        {text.slice(part * partLength, (part + 1) * partLength)}
      </pre>
      <div className="row small muted">
        <Button
          small
          icon={ChevronLeft}
          aria-label="Previous part"
          aria-disabled={part === 0}
          onClick={() => setPart(part - 1)}
        />
        <Button
          small
          icon={ChevronRight}
          aria-label="Next part"
          aria-disabled={part === parts - 1}
          onClick={() => setPart(part + 1)}
        />
        Part {formatCount(part + 1)} of {formatCount(parts)}
      </div>
    </>
  );
}
