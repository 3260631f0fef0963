import type { ReactNode } from "react";

interface CautionProps {
  /** What a click can do about it. */
  remedy?: string;
  onClick?: () => void;
  children: ReactNode;
}

/** A warning under a control, about something that publishing accepts. */
export function Caution({ remedy, onClick, children }: CautionProps) {
  return (
    <p className="preview" data-failed>
      <span>
        {children}{" "}
        {remedy && (
          <button type="button" className="link" onClick={onClick}>
            {remedy}
          </button>
        )}
      </span>
    </p>
  );
}
