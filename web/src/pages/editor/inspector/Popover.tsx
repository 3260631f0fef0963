import { type ReactNode, useLayoutEffect, useRef } from "react";

interface PopoverProps {
  label: string;
  /** Where on the screen the thing is that opened it. */
  anchor: DOMRect;
  onClose: () => void;
  children: ReactNode;
}

const [width, tallest, margin] = [360, 440, 8];

/** A small modal dialog beside what opened it. Escape or a click outside closes it, and the focus goes back. */
export function Popover({ label, anchor, onClose, children }: PopoverProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);

  const [below, above] = [innerHeight - anchor.bottom, anchor.top];
  const place = below >= Math.min(tallest, above) ? { top: anchor.bottom + 4 } : { bottom: innerHeight - above + 4 };
  const style = {
    ...place,
    left: Math.max(margin, Math.min(anchor.left, innerWidth - width - 2 * margin)),
    width: Math.min(width, innerWidth - 2 * margin),
    maxHeight: Math.min(tallest, Math.max(below, above) - 2 * margin),
  };
  return (
    <dialog
      ref={ref}
      className="inspector-popover"
      aria-label={label}
      style={style}
      // It has no padding, so only its backdrop is the dialog itself.
      onPointerDown={(event) => event.target === ref.current && onClose()}
      onClose={(event) => event.target === ref.current && !ref.current.open && onClose()}
    >
      {children}
    </dialog>
  );
}
