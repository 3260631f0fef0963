import { CirclePause } from "lucide-react";
import { useState } from "react";
import { useMay } from "../../api/may";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { Notice } from "../../ui/States";
import { Time } from "../../ui/Time";
import { countOf, type Hold, type Settling, useSettling } from "./holds";

const wording = {
  release: { label: "Release", effect: "Each starts an execution of the version that is published now." },
  discard: { label: "Discard", effect: "They stay in the log, and start nothing. This cannot be undone." },
};

/** A workflow's hold, with the ways to end it. */
export function HoldNotice({ hold }: { hold: Hold }) {
  const [asked, setAsked] = useState<Settling>();
  const close = () => setAsked(undefined);
  const settling = useSettling(hold.workflow);
  const actions = useMay(hold.workflow)("run") && (
    <div className="row">
      <Button variant="danger" onClick={() => setAsked("discard")}>
        Discard all
      </Button>
      <Button variant="primary" onClick={() => setAsked("release")}>
        Release all
      </Button>
    </div>
  );
  return (
    <>
      <Notice tone="warning" icon={CirclePause} action={actions}>
        <strong>Holding {countOf(hold)}</strong>
        <p>
          The hold began <Time value={hold.since} />, when {hold.reason}. Every further start is held until all are
          released or discarded.
        </p>
      </Notice>
      {asked && (
        <Dialog title={`${wording[asked].label} ${countOf(hold)}?`} onClose={close}>
          <Form
            submitLabel={wording[asked].label}
            danger={asked === "discard"}
            onSubmit={() => settling.mutateAsync(asked).then(close)}
            onCancel={close}
          >
            <p>{wording[asked].effect}</p>
          </Form>
        </Dialog>
      )}
    </>
  );
}
