import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo, useState } from "react";
import { parseJson } from "../../../api/json";
import { Button } from "../../../ui/Button";
import { formatBytes } from "../../../ui/format";
import type { Preview } from "../model";
import { valueQuery } from "../queries";
import { maxParsedBytes, Value } from "../Value";
import { diff, excerpt } from "./diff";

export interface Side {
  value: unknown;
  preview?: Preview;
}

/** One line of a comparison: what it is about, and the two sides. */
export function DiffLine({ about, a, b }: { about: ReactNode; a: ReactNode; b: ReactNode }) {
  return (
    <tr className="diff-line">
      <th scope="row">{about}</th>
      <td>{a}</td>
      <td>{b}</td>
    </tr>
  );
}

function WideLine({ about, children }: { about: string; children: ReactNode }) {
  return (
    <tr className="diff-line">
      <th scope="row">{about}</th>
      <td colSpan={2}>{children}</td>
    </tr>
  );
}

/** The lines at which two values differ. Long ones are fetched when asked for. */
export function ValueDiff({ name, a, b }: { name: string; a: Side; b: Side }) {
  const [wanted, setWanted] = useState(false);
  const left = useWhole(a, wanted);
  const right = useWhole(b, wanted);
  const sizes = [a.preview?.size ?? 0, b.preview?.size ?? 0] as const;
  if (Math.max(...sizes) > maxParsedBytes) {
    const about = `${name}: too large to compare line by line`;
    return <DiffLine about={about} a={<Value name={name} {...a} />} b={<Value name={name} {...b} />} />;
  }
  if (left.ready && right.ready) return <Changes name={name} a={left.value} b={right.value} />;
  const failed = [left.query, right.query].filter((query) => query.error);
  return (
    <WideLine about={name}>
      <div className="row">
        <Button
          small
          busy={wanted && failed.length === 0}
          onClick={() => (wanted ? failed.map((query) => query.refetch()) : setWanted(true))}
        >
          Show the differences ({formatBytes(sizes[0] + sizes[1])})
        </Button>
        <span className="field-error" role="alert">
          {failed[0]?.error?.message}
        </span>
      </div>
    </WideLine>
  );
}

function useWhole({ value, preview }: Side, wanted: boolean) {
  const query = useQuery({ ...valueQuery(preview), enabled: wanted && preview !== undefined, select: parseJson });
  return { query, ready: !preview || query.data !== undefined, value: preview ? query.data : value };
}

function Changes({ name, a, b }: { name: string; a: unknown; b: unknown }) {
  const [limit, setLimit] = useState(12);
  const changes = useMemo(() => diff(a, b, limit + 1), [a, b, limit]);
  if (changes.length === 0) return <WideLine about={name}>The same values, in another order.</WideLine>;
  return (
    <>
      {changes.slice(0, limit).map((change) => (
        <DiffLine
          key={change.path}
          about={
            <>
              {name} <code>{change.path}</code>
            </>
          }
          a={<Changed as="del" value={change.a} other={change.b} />}
          b={<Changed as="ins" value={change.b} other={change.a} />}
        />
      ))}
      {changes.length > limit && (
        <WideLine about={name}>
          <Button small onClick={() => setLimit(limit * 4)}>
            Show more differences
          </Button>
        </WideLine>
      )}
    </>
  );
}

function Changed({ as: Mark, value, other }: { as: "del" | "ins"; value: unknown; other: unknown }) {
  if (value === undefined) return <span className="json-note">nothing</span>;
  const texts = typeof value === "string" && typeof other === "string";
  const [before, changed, after] = texts ? excerpt(value, other) : excerpt(JSON.stringify(value), "");
  return (
    <code className={texts ? "json-text" : "prose"}>
      {before}
      {changed && <Mark>{changed}</Mark>}
      {after}
    </code>
  );
}
