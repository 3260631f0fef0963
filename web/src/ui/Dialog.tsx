import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Button } from "./Button";

interface DialogProps {
  title: string;
  onClose: () => void;
  className?: string;
  children: ReactNode;
}

/**
 * A modal dialog, open for as long as it is rendered. The focus goes to the element marked data-autofocus, or else
 * to the first field, and afterwards back to where it was.
 */
export function Dialog({ title, onClose, className = "", children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    const first = (selector: string) => dialog?.querySelector<HTMLElement>(selector);
    (first("[data-autofocus]") ?? first("input, select, textarea"))?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={`dialog ${className}`}
      aria-labelledby={titleId}
      // React's close event bubbles from an inner dialog, and comes late after StrictMode's trial unmount.
      onClose={(event) => event.target === ref.current && !ref.current.open && onClose()}
    >
      <div className="stack">
        <div className="dialog-header">
          <h2 id={titleId}>{title}</h2>
          <Button variant="quiet" small icon={X} aria-label="Close" onClick={onClose} />
        </div>
        {children}
      </div>
    </dialog>
  );
}
