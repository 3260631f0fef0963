import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { useHistory } from "../context";

interface RowProps {
  rowKey: string;
  /** That of the scope which it is, or is in. */
  segment: string;
  icon: ReactNode;
  title: string;
  gist?: ReactNode;
  quiet?: boolean;
  track?: ReactNode;
  duration?: ReactNode;
  details: ReactNode;
  /** The rows inside it. */
  children?: ReactNode;
}

/** A line of the timeline, which opens to its details. */
export function Row({ rowKey, segment, icon, title, gist, quiet, track, duration, details, children }: RowProps) {
  const { opened, spotlight, search, open } = useHistory();
  const isOpen = opened === rowKey;
  const entry = useRef<HTMLDivElement>(null);

  const untouched = search.flow === undefined;
  const revealed = useRef<string>(undefined);
  useEffect(() => {
    const cue = `${spotlight} ${untouched}`;
    if (spotlight === undefined || cue === revealed.current) return;
    revealed.current = cue;
    if (isOpen && entry.current) reveal(entry.current, untouched);
  }, [isOpen, spotlight, untouched]);

  return (
    <li>
      <div ref={entry} className="timeline-entry" data-open={isOpen || undefined}>
        <button
          type="button"
          className="entry-row"
          data-quiet={quiet || undefined}
          aria-expanded={isOpen}
          onClick={() => open(isOpen ? undefined : rowKey, segment)}
        >
          {icon}
          <span className="entry-text">
            <span className="entry-title">{title}</span> <span className="entry-gist">{gist}</span>
          </span>
          {track && <span className="entry-track">{track}</span>}
          {duration && <span className="entry-duration">{duration}</span>}
          <ChevronRight className="entry-chevron" />
        </button>
        {isOpen && (
          <section className="entry-details" aria-label={`Details of ${title}`}>
            {details}
          </section>
        )}
      </div>
      {children}
    </li>
  );
}

/** Where the whole page scrolls, an untouched one stays at its top, since that says what failed. */
function reveal(entry: HTMLElement, untouched: boolean): void {
  const pane = entry.closest(".timeline");
  if (!pane || (untouched && pane.scrollHeight <= pane.clientHeight)) return;
  const tall = entry.offsetHeight > Math.min(pane.clientHeight, innerHeight);
  entry.scrollIntoView({ block: tall ? "start" : "nearest" });
}
