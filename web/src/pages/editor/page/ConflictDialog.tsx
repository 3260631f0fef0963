import { useMemo, useState } from "react";
import { Button } from "../../../ui/Button";
import { Dialog } from "../../../ui/Dialog";
import { TextDiff } from "../../workflows/TextDiff";
import type { Stored, Unsaved } from "../draft/autosave";
import { merge } from "../draft/merge";
import { read } from "../source";

interface ConflictDialogProps {
  state: Unsaved;
  theirs: Stored;
  onChoose: (text: string) => void;
  onClose: () => void;
}

export function ConflictDialog({ state: { text: mine, base }, theirs, onChoose, onClose }: ConflictDialogProps) {
  const merged = useMemo(() => {
    const both = merge(base.draft, mine, theirs.draft);
    return both === undefined || read(both).error ? undefined : both;
  }, [base.draft, mine, theirs.draft]);
  const [view, setView] = useState<"theirs" | "mine" | "both">("theirs");
  const views = {
    theirs: { label: "Their changes", from: base.draft, to: theirs.draft, sides: ["Before", "Theirs"] },
    mine: { label: "Your changes", from: base.draft, to: mine, sides: ["Before", "Yours"] },
    both: { label: "Theirs against yours", from: theirs.draft, to: mine, sides: ["Theirs", "Yours"] },
  } as const;
  const { from, to, sides } = views[view];
  return (
    <Dialog title="Which draft should be kept?" className="source-dialog" onClose={onClose}>
      <p>
        {merged === undefined
          ? "Your changes and theirs touch the same lines, or do not give readable YAML together."
          : "Your changes and theirs are in different places, so both can be kept."}{" "}
        If you keep only one, Undo brings back the other.
      </p>
      <div className="view-switch">
        {(["theirs", "mine", "both"] as const).map((each) => (
          <button key={each} type="button" aria-pressed={each === view} onClick={() => setView(each)}>
            {views[each].label}
          </button>
        ))}
      </div>
      <TextDiff before={from} after={to} beforeName={sides[0]} afterName={sides[1]} />
      <div className="actions">
        <Button onClick={() => onChoose(theirs.draft)}>Keep only theirs</Button>
        <Button onClick={() => onChoose(mine)}>Keep only mine</Button>
        {merged !== undefined && (
          <Button variant="primary" onClick={() => onChoose(merged)}>
            Keep both
          </Button>
        )}
      </div>
    </Dialog>
  );
}
