import { Ban } from "lucide-react";
import type { ReactNode } from "react";
import type { Group, Person } from "./queries";

/** The first cell of a person's or group's row, all of which opens them. Its children are badges. */
export function NameCell({ of, onOpen, children }: { of: Person | Group; onOpen: () => void; children?: ReactNode }) {
  return (
    <td>
      <div className="row">
        <button type="button" className="row-link" onClick={onOpen}>
          {of.displayName}
        </button>
        {children}
        {of.disabled && (
          <span className="badge">
            <Ban /> Disabled
          </span>
        )}
      </div>
      {of.displayName !== of.name && <div className="muted small">{of.name}</div>}
    </td>
  );
}
