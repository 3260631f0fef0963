import "./account.css";
import type { ReactNode } from "react";
import { Button } from "../../ui/Button";
import { CopyButton } from "../../ui/CopyButton";
import { Dialog } from "../../ui/Dialog";

interface SecretDialogProps {
  title: string;
  kind: "link" | "token";
  secret: string;
  onClose: () => void;
  children: ReactNode;
}

/** Shows what the server hands out only once. */
export function SecretDialog({ title, kind, secret, onClose, children }: SecretDialogProps) {
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{children}</p>
      <code className="secret">{secret}</code>
      <p className="muted small">Copy it now. It will not be shown again.</p>
      <div className="actions">
        <CopyButton text={secret} label={`Copy the ${kind}`} labelled />
        <Button onClick={onClose}>Done</Button>
      </div>
    </Dialog>
  );
}
