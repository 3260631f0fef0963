import { ArrowUp, ChevronRight, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button } from "../../../ui/Button";
import { Field } from "../../../ui/Field";
import { addBranch, deleteBranch, moveBranch } from "../canvas/changes";
import { renameBranch, stepAt } from "../source";
import { hasOtherwise } from "../source/jumps";
import { textOf } from "../source/outline";
import type { FormKey } from "./catalogue";
import { NameInput } from "./controls/inputs";
import { PartProvider, usePart } from "./Part";
import { Notices, PartKeys, useFieldKeys } from "./PartKeys";

/** The keys of one branch of either kind of split. */
export function BranchKeys({ keys }: { keys: FormKey[] }) {
  const { draft, path, value, change } = usePart();
  const fields = useFieldKeys(keys, "id");
  const gateway = stepAt(draft.text, path.slice(0, -2));
  function refuse(id: string) {
    if (gateway?.branches.some((branch) => branch.id === id)) return "Another branch has this name.";
    if (gateway?.type !== "split") return /^.{1,64}$/su.test(id) ? undefined : "Use 1 to 64 characters.";
    return /^[\w-]{1,64}$/.test(id) ? undefined : "Use 1 to 64 letters, digits, - and _.";
  }
  return (
    <>
      <Notices fields={fields} />
      <Field label="Branch name">
        {(control) => (
          <NameInput
            {...control}
            value={textOf(value.id)}
            refuse={refuse}
            onRename={(id) => change(renameBranch(draft.text, path, id))}
          />
        )}
      </Field>
      <PartKeys keys={fields} fold="More settings" />
    </>
  );
}

/** A gateway's branches. One is open at a time, with the form that it has when it is selected itself. */
export function Branches({ keys }: { keys: FormKey[] }) {
  const { draft, path, change } = usePart();
  const [open, setOpen] = useState<number | undefined>(0);
  const step = stepAt(draft.text, path);
  if (!step) return null;
  const { branches } = step;
  // The branch without a condition has to stay last.
  const end = branches.length - Number(hasOtherwise(step));
  function rearrange({ text }: { text: string }, opened?: number) {
    change(text);
    setOpen(opened);
  }
  return (
    <fieldset className="key" aria-label="Branches">
      <span className="key-title">Branches</span>
      {branches.map((branch, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a branch must outlive a change of its name
        <fieldset key={at} className="item" aria-label={`Branch ${at + 1}`}>
          <div className="inline">
            <button
              type="button"
              className="fold-title"
              aria-expanded={open === at}
              onClick={() => setOpen(open === at ? undefined : at)}
            >
              <ChevronRight />
              <span className="truncate">{branch.name}</span>
              {at === end && <span className="key-hint">if no other is taken</span>}
            </button>
            {at > 0 && at < end && (
              <Button
                small
                variant="quiet"
                icon={ArrowUp}
                aria-label={`Move ${branch.name} up`}
                onClick={() => rearrange(moveBranch(draft.text, branch, -1))}
              />
            )}
            {branches.length > 1 && (
              <Button
                small
                variant="quiet"
                icon={Trash2}
                aria-label={`Delete ${branch.name}`}
                onClick={() => rearrange(deleteBranch(draft.text, step, branch))}
              />
            )}
          </div>
          {open === at && (
            <PartProvider draft={draft} path={branch.path}>
              <div className="keys">
                <BranchKeys keys={keys} />
              </div>
            </PartProvider>
          )}
        </fieldset>
      ))}
      <Button small className="add" icon={Plus} onClick={() => rearrange(addBranch(draft.text, step), end)}>
        Add a branch
      </Button>
    </fieldset>
  );
}
