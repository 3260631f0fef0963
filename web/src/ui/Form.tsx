import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./Button";
import { Notice } from "./States";

export interface FormValues {
  text(name: string): string;
  /** The values of the ticked boxes of one name. */
  list(name: string): string[];
}

interface FormProps {
  /** Does the work. If it throws, the form shows why, and keeps what was typed. */
  onSubmit: (values: FormValues) => Promise<unknown>;
  submitLabel: string;
  danger?: boolean;
  onCancel?: () => void;
  children: ReactNode;
}

/** A short form of uncontrolled fields, with its buttons. */
export function Form({ onSubmit, submitLabel, danger, onCancel, children }: FormProps) {
  // What was typed may be a password, so it is not kept.
  const sending = useMutation({ mutationFn: onSubmit, gcTime: 0 });
  return (
    <form
      className="stack"
      method="post"
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        sending.mutate({ text: (name) => String(data.get(name) ?? ""), list: (name) => data.getAll(name).map(String) });
      }}
    >
      {children}
      {sending.error && <Notice tone="danger">{sending.error.message}</Notice>}
      <div className="actions">
        {onCancel && (
          <Button onClick={onCancel} data-autofocus={danger || undefined}>
            Cancel
          </Button>
        )}
        <Button type="submit" variant={danger ? "danger" : "primary"} busy={sending.isPending}>
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}
