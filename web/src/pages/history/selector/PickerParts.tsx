import { useMutation } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../../ui/Button";
import { formatCount } from "../../../ui/format";
import { pageSize } from "./PagedList";

interface ChipProps {
  pressed: boolean;
  count?: number;
  /** Takes the focus when its dialog opens, if it is pressed. */
  autoFocus?: boolean;
  onClick: () => void;
  children: ReactNode;
}

export function Chip({ pressed, count, autoFocus, onClick, children }: ChipProps) {
  return (
    <button
      type="button"
      className="chip"
      aria-pressed={pressed}
      data-autofocus={(autoFocus && pressed) || undefined}
      onClick={onClick}
    >
      {children} {count !== undefined && <span className="chip-count">{formatCount(count)}</span>}
    </button>
  );
}

interface GoToProps {
  kind: "item" | "pass";
  total: number;
  /** Gives the flow with this number, from 1, or throws why there is none. */
  find: (number: number) => Promise<string>;
  onPick: (flow: string) => void;
}

export function GoTo({ kind, total, find, onPick }: GoToProps) {
  const go = useMutation({
    mutationFn: (typed: string) => {
      const digits = typed.replace(/[\s,#]/g, "");
      const number = /^\d+$/.test(digits) ? Number(digits) : 0;
      if (number < 1 || number > total) throw new Error(`Type a number from 1 to ${formatCount(total)}.`);
      return find(number);
    },
  });
  return (
    <form
      className="go-to"
      onSubmit={(event) => {
        event.preventDefault();
        go.mutate(String(new FormData(event.currentTarget).get("number")), { onSuccess: onPick });
      }}
    >
      <input
        name="number"
        inputMode="numeric"
        autoComplete="off"
        placeholder="Go to number"
        aria-label={`Go to ${kind} number`}
        aria-invalid={go.isError}
        onChange={go.reset}
      />
      <Button type="submit" icon={ArrowRight} aria-label="Go" busy={go.isPending} />
      {go.error && (
        <p className="field-error" role="alert">
          {go.error.message}
        </p>
      )}
    </form>
  );
}

/** Above a list that does not begin at its first row. */
export function Earlier({ from, onChange }: { from: number; onChange: (from?: string) => void }) {
  if (from === 1) return null;
  return (
    <div className="picker-earlier">
      <span>From number {formatCount(from)}</span>
      <Button variant="quiet" small onClick={() => onChange(String(Math.max(1, from - pageSize)))}>
        Earlier
      </Button>
      <Button variant="quiet" small onClick={() => onChange()}>
        From the first
      </Button>
    </div>
  );
}
