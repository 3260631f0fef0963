import type { Path } from "../../contract";
import { startsWith, valueAt } from "../../source";
import { pointerTo } from "../inspection";
import { usePart, useSight } from "../Part";
import { strayIn } from "./sight";
import { holesOf, isTemplate } from "./syntax";

/** What the template or expression at a path yields. A fault there says more, and so takes its place. */
export function Preview({ path }: { path: Path }) {
  const { draft, path: part, inspection, faults } = usePart();
  const sight = useSight(path);
  const preview = inspection?.previews[pointerTo(path)];
  if (faults.some((fault) => fault.path.length > 0 && startsWith(path, fault.path))) return null;
  if (!preview) return <p className="preview" />; // it keeps the room
  const written = String(valueAt(draft.text, [...part, ...path]));
  const expressions = isTemplate(written) ? holesOf(written).map(({ expression }) => expression) : [written];
  const stray = strayIn(expressions.join(" "), sight);
  if (stray) {
    return (
      <p className="preview" data-failed>
        Nothing before this is known to give {stray}. Has it been renamed?
      </p>
    );
  }
  const { text, error, madeUp } = preview;
  // Made-up data lacks what only a run can tell, so its nulls and errors say nothing of the expression.
  if (madeUp && (error || text === "null")) return <p className="preview">No preview until this has run.</p>;
  return (
    <p className="preview" data-failed={error ? true : undefined}>
      <span className="preview-source">{madeUp || !inspection.sampled ? "Example" : "Last run"}</span>
      <span className="prose">{error ?? (text || "(empty)")}</span>
    </p>
  );
}
