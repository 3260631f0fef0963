import { useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "../../api/client";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";

/** Deletes an execution that has ended, once that is confirmed, and goes to the list. */
export function DeleteButton({ execution: { id } }: { execution: Schemas["Execution"] }) {
  const [asking, setAsking] = useState(false);
  const client = useQueryClient();
  const navigate = useNavigate();
  const close = () => setAsking(false);

  async function remove() {
    await api.delete("/executions/{id}", { path: { id } });
    client.removeQueries({ queryKey: ["executions"], type: "inactive" });
    await navigate({ to: "/executions", replace: true });
    client.removeQueries({ predicate: ({ queryKey }) => queryKey.includes(id) });
  }

  return (
    <>
      <Button icon={Trash2} onClick={() => setAsking(true)}>
        Delete
      </Button>
      {asking && (
        <Dialog title="Delete this execution?" onClose={close}>
          <Form onSubmit={remove} submitLabel="Delete for good" danger onCancel={close}>
            <p>
              Its history and its tasks are deleted, with the delivery that started it, and its working files and
              uploads unless something else uses them. This cannot be undone.
            </p>
            <p className="muted">
              The files that it put in a folder stay, as do the executions that it called and its trail in the audit
              log.
            </p>
          </Form>
        </Dialog>
      )}
    </>
  );
}
