import "./versions.css";
import { structuredPatch } from "diff";
import { useMemo } from "react";
import { plural } from "../../ui/format";

interface Line {
  sign: string;
  text: string;
  before?: number;
  after?: number;
}

// Past so many changed lines, finding the fewest would freeze the page.
const maxEditLength = 4000;

function hunksOf(before: string, after: string): Line[][] {
  const [old, now] = [before, after].map((text) => text.replace(/\r\n?/g, "\n").replace(/\n?$/, "\n")) as [
    string,
    string,
  ];
  const all = (text: string, sign: string) =>
    text
      .slice(0, -1)
      .split("\n")
      .map((line) => sign + line);
  const hunks = structuredPatch("", "", old, now, "", "", { context: 3, maxEditLength })?.hunks ?? [
    { oldStart: 1, newStart: 1, lines: [...all(old, "-"), ...all(now, "+")] },
  ];
  return hunks.map(({ oldStart, newStart, lines }) =>
    lines.map((line) => ({
      sign: line.charAt(0),
      text: line.slice(1),
      before: line.startsWith("+") ? undefined : oldStart++,
      after: line.startsWith("-") ? undefined : newStart++,
    })),
  );
}

interface TextDiffProps {
  before: string;
  after: string;
  beforeName: string;
  afterName: string;
}

/** The lines in which two texts differ, with a few around them. */
export function TextDiff({ before, after, beforeName, afterName }: TextDiffProps) {
  const hunks = useMemo(() => hunksOf(before, after), [before, after]);
  if (hunks.length === 0) return <p className="text-diff-same muted">They are the same.</p>;
  const count = (sign: string) => plural(hunks.flat().filter((line) => line.sign === sign).length, "line");
  return (
    <>
      <p className="row">
        <span className="badge" data-tone="danger">
          − {beforeName}: {count("-")}
        </span>
        <span className="badge" data-tone="success">
          + {afterName}: {count("+")}
        </span>
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section className="text-diff" aria-label="Differences" tabIndex={0}>
        {hunks.map((lines) => (
          <div key={`${lines[0]?.before} ${lines[0]?.after}`}>
            {lines.map((line) => (
              <DiffLine key={`${line.before} ${line.after}`} {...line} />
            ))}
          </div>
        ))}
      </section>
    </>
  );
}

function DiffLine({ sign, text, before, after }: Line) {
  const [Tag, tone] =
    sign === "+" ? (["ins", "success"] as const) : sign === "-" ? (["del", "danger"] as const) : (["span"] as const);
  return (
    <div className="text-diff-line" data-tone={tone}>
      <i aria-hidden>{before}</i>
      <i aria-hidden>{after}</i>
      <i>{sign.replace("-", "−")}</i>
      <Tag>{text}</Tag>
    </div>
  );
}
