import { useState } from "react";
import { Dialog } from "../../../ui/Dialog";
import { Field } from "../../../ui/Field";
import { Form } from "../../../ui/Form";
import { type Candidate, renamed } from "./candidates";
import { FileChooser, Needs } from "./FileChooser";

interface ReplaceDialogProps {
  name: string;
  onReplace: (text: string) => void;
  onClose: () => void;
}

/** Brings a file into the open draft, such as one that was exported and changed in another tool. */
export function ReplaceDialog({ name, onReplace, onClose }: ReplaceDialogProps) {
  const [candidates, setCandidates] = useState<Candidate[]>();
  const [index, setIndex] = useState<number>();
  const chosen =
    index === undefined ? (candidates?.find((each) => each.name === name) ?? candidates?.[0]) : candidates?.[index];
  return (
    <Dialog title="Import into this draft" className="import-dialog" onClose={onClose}>
      <p>A BPMN or YAML file replaces the draft. Undo brings it back.</p>
      <FileChooser
        onRead={(read) => {
          setCandidates(read);
          setIndex(undefined);
        }}
      />
      {candidates && chosen && (
        <Form
          submitLabel="Replace the draft"
          onSubmit={async () => onReplace(renamed(chosen.definition, name, new Map([[chosen.name, name]])))}
          onCancel={onClose}
        >
          <Field label="Workflow in the file" hint={candidates.length > 1 && "To import them all, use New workflow."}>
            {(control) => (
              <select
                {...control}
                value={candidates.indexOf(chosen)}
                onChange={({ target }) => setIndex(target.selectedIndex)}
              >
                {[...candidates.entries()].map(([at, each]) => (
                  <option key={at} value={at}>
                    {each.title || each.name}
                  </option>
                ))}
              </select>
            )}
          </Field>
          <Needs candidate={chosen} />
        </Form>
      )}
    </Dialog>
  );
}
