import { CalendarClock, ClipboardList, Hand, Webhook, Zap } from "lucide-react";

export const triggerKinds = {
  manual: { label: "By hand", Icon: Hand },
  form: { label: "Form", Icon: ClipboardList },
  webhook: { label: "Webhook", Icon: Webhook },
  schedule: { label: "Schedule", Icon: CalendarClock },
  event: { label: "Event", Icon: Zap },
};

export function TriggerKind({ type }: { type?: keyof typeof triggerKinds }) {
  const kind = type && triggerKinds[type];
  return (
    <span className="trigger-kind muted">
      {kind && (
        <>
          <kind.Icon /> {kind.label}
        </>
      )}
    </span>
  );
}
