import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "danger" | "quiet";
  small?: boolean;
  icon?: LucideIcon;
  /** Its work is under way. It keeps the focus, and ignores clicks. */
  busy?: boolean;
}

/** One with only an icon needs an aria-label. A link looks the same with className="button". */
export function Button({ variant, small, icon: Icon, busy, className, children, onClick, ...rest }: ButtonProps) {
  const iconOnly = children === undefined;
  const inert = busy || rest["aria-disabled"] === true;
  return (
    <button
      type="button"
      className={["button", variant, small && "small", iconOnly && "icon", className].filter(Boolean).join(" ")}
      title={iconOnly ? rest["aria-label"] : undefined}
      onClick={inert ? (event) => event.preventDefault() : onClick}
      {...rest}
      aria-disabled={inert || undefined}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}
