import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { Form, type FormValues } from "../../ui/Form";
import { Notice } from "../../ui/States";
import { Time } from "../../ui/Time";
import { ConnectionFields, inputOf } from "./ConnectionFields";
import { type Connection, connectionsKey, type Kind, kinds, presets } from "./kinds";

/** Adds a connection, or changes the stored one. */
export function ConnectionDialog({ stored, onClose }: { stored?: Connection; onClose: () => void }) {
  const queryClient = useQueryClient();
  const [choice, setChoice] = useState<string>(stored?.kind ?? "bearer");
  const [deleting, setDeleting] = useState(false);
  const preset = presets[choice];
  const kind = preset?.kind ?? (choice as Kind);

  async function finish() {
    await queryClient.invalidateQueries({ queryKey: connectionsKey });
    onClose();
  }
  async function save(values: FormValues) {
    await api.put("/connections/{name}", {
      path: { name: stored?.name ?? values.text("name").trim() },
      headers: stored ? undefined : { "If-None-Match": "*" },
      body: inputOf(kind, values),
    });
    await finish();
  }

  return (
    <Dialog title={stored ? `Edit ${stored.name}` : "Add a connection"} className="connection-dialog" onClose={onClose}>
      {stored?.fault && <Notice tone="danger">On this server, {stored.fault}.</Notice>}
      <Form submitLabel={stored ? "Save" : "Add"} onSubmit={save} onCancel={onClose}>
        <Field label="Kind">
          {(control) => (
            <select {...control} value={choice} onChange={(event) => setChoice(event.target.value)}>
              {Object.entries({ ...kinds, ...(!stored && presets) }).map(([value, { label }]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          )}
        </Field>
        <ConnectionFields key={preset?.label} kind={kind} start={stored ?? preset ?? {}} isNew={!stored} />
      </Form>
      {stored && (
        <div className="connection-more">
          <span className="muted small">
            Changed <Time value={stored.updatedAt} /> by {stored.updatedBy}
          </span>
          <Button small variant="danger" onClick={() => setDeleting(true)}>
            Delete
          </Button>
        </div>
      )}
      {stored && deleting && (
        <Dialog title={`Delete ${stored.name}?`} onClose={() => setDeleting(false)}>
          <Form
            danger
            submitLabel="Delete the connection"
            onSubmit={() => api.delete("/connections/{name}", { path: { name: stored.name } }).then(finish)}
            onCancel={() => setDeleting(false)}
          >
            <p>Steps that name it fail from now on, in running executions too. Its secret cannot be brought back.</p>
          </Form>
        </Dialog>
      )}
    </Dialog>
  );
}
