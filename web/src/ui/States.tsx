import { CircleAlert, CircleCheck, Info, type LucideIcon, RotateCw, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import type { Tone } from "./Status";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** h1 if it is all that the page shows. */
  heading?: "h1" | "h2";
  tone?: Tone;
  action?: ReactNode;
  children?: ReactNode;
}

/** Says why there is nothing to show, and what to do next. */
export function Empty({ icon: Icon, title, heading: Heading = "h2", tone = "neutral", action, children }: EmptyProps) {
  return (
    <div className="state">
      <Icon className="state-icon" data-tone={tone} />
      <Heading>{title}</Heading>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <div className="skeleton" role="status">
      <span className="visually-hidden">{label}…</span>
      <i />
      <i />
      <i />
      <i />
      <i />
    </div>
  );
}

interface FailedProps extends Partial<Pick<EmptyProps, "title" | "heading">> {
  error: unknown;
  onRetry?: () => void;
}

/** Stands in for what could not be loaded. */
export function Failed({ title = "This could not be loaded", heading, error, onRetry }: FailedProps) {
  const retry = onRetry && (
    <Button icon={RotateCw} onClick={() => onRetry()}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      <Empty icon={CircleAlert} tone="danger" title={title} heading={heading} action={retry}>
        {error instanceof Error ? error.message : String(error)}
      </Empty>
    </div>
  );
}

const noticeIcons = { neutral: Info, info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  icon?: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}

/** A message within a page or a form, such as why the server refused it. Screen readers announce it. */
export function Notice({ tone = "info", icon: Icon = noticeIcons[tone], action, children }: NoticeProps) {
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className="notice-text">{children}</div>
      {action}
    </div>
  );
}
