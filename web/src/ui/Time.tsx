import { useEffect, useState } from "react";
import { formatDuration, formatMoment, formatRelative } from "./format";

/** The present time. The caller is drawn again every so many milliseconds, unless that is false. */
export function useNow(every: number | false): number {
  const [, tick] = useState(0);
  useEffect(() => {
    if (every === false) return;
    const timer = setInterval(() => tick((ticks) => ticks + 1), every);
    return () => clearInterval(timer);
  }, [every]);
  return Date.now();
}

/** "5 minutes ago", with the date and time as its tooltip; or, if exact, the other way round. */
export function Time({ value, exact }: { value: string; exact?: boolean }) {
  const relative = formatRelative(value, useNow(30_000));
  const moment = formatMoment(value);
  return (
    <time dateTime={value} title={exact ? relative : moment}>
      {exact ? moment : relative}
    </time>
  );
}

/** The time between two moments. Without an end, it counts on. */
export function Duration({ from, to }: { from: string; to?: string | null }) {
  const now = useNow(to ? false : 1000);
  const ms = (to ? Date.parse(to) : now) - Date.parse(from);
  return <span>{formatDuration(to ? ms : Math.max(1000, ms - (ms % 1000)))}</span>;
}
