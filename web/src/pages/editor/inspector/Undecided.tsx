import { Signpost } from "lucide-react";
import { Button } from "../../../ui/Button";
import { Notice } from "../../../ui/States";
import { addStep } from "../canvas/changes";
import { textOf } from "../source/outline";
import { usePart } from "./Part";

/** The fault of a step whose answer nothing reads, with the Conditional Split that mends it one click away. */
export function Undecided({ message }: { message: string }) {
  const { draft, path, value, inspection, change } = usePart();
  const [choice] = inspection?.choices ?? [];
  if (!choice) return <Notice tone="danger">{message}</Notice>;
  const { member, options } = choice;
  const [first = "", ...others] = options;
  function branch() {
    // A step that is skipped or has failed gave no answer, which must not pass for the first.
    const mayLack = "if" in value || "on_error" in value;
    const answer = `steps.${textOf(value.id)}.output${mayLack ? "?" : ""}.${member}`;
    const branchFor = (id: string) => ({ id, when: `${answer} == ${JSON.stringify(id)}` });
    const branches = [...others.map(branchFor), mayLack ? branchFor(first) : { id: first }];
    const { text, selection } = addStep(draft.text, { kind: "after", owner: path }, "conditional_split", {
      title: `Which ${member}?`,
      branches,
    });
    change(text);
    draft.onSelect(selection);
  }
  const action = (
    <Button small icon={Signpost} onClick={branch}>
      Branch on the {member}
    </Button>
  );
  return (
    <Notice tone="warning" action={action}>
      Its answer is not used.
    </Notice>
  );
}
