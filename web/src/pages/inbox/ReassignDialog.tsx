import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { X } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import { api, hasStatus, type Schemas } from "../../api/client";
import { useMay } from "../../api/may";
import { covers, useMe } from "../../api/me";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { Optional } from "../../ui/fields/FormFields";
import { Failed, Loading, Notice } from "../../ui/States";
import { taskQuery, useTaskChange } from "./queries";
import { namesOf, type Task } from "./wording";

export function ReassignDialog({ task, onClose }: { task: Task; onClose: () => void }) {
  const may = useMay(task.workflow);
  const client = useQueryClient();
  const navigate = useNavigate();
  const [assignees, setAssignees] = useState<string[]>([]);
  const [search, setSearch] = useState("");
  const [comment, setComment] = useState("");
  const reassign = useTaskChange(task.id, (body: Schemas["Reassignment"]) =>
    api.post("/tasks/{id}/reassign", { path: { id: task.id }, body }),
  );
  const toggle = (name: string) =>
    setAssignees(assignees.includes(name) ? assignees.filter((other) => other !== name) : [...assignees, name]);

  async function leave(changed: Task) {
    if (changed.mayAnswer.allowed || may("view")) return onClose();
    const handedOn = `“${changed.title}” is now for ${namesOf(changed.assignees, "or")}.`;
    await navigate({ to: "/inbox", state: { handedOn }, replace: true });
    client.removeQueries({ queryKey: taskQuery(task.id).queryKey });
  }
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    reassign.mutate({ assignees, comment }, { onSuccess: leave });
  }

  const commentLabel = (
    <>
      Why <Optional />
    </>
  );
  return (
    <Dialog title="Reassign this task" onClose={onClose}>
      <p className="muted">Those you choose take the place of {namesOf(task.assignees)}.</p>
      <Field label="Find people or groups">
        {(control) => (
          <input
            {...control}
            type="search"
            maxLength={254}
            autoComplete="off"
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
        )}
      </Field>
      <Candidates search={search} excluded={task.exclude} chosen={assignees} onToggle={toggle} />
      {assignees.length > 0 && (
        <div className="row">
          {assignees.map((name) => (
            <Button key={name} small className="task-chosen" aria-label={`Remove ${name}`} onClick={() => toggle(name)}>
              <span className="truncate">{name}</span> <X />
            </Button>
          ))}
        </div>
      )}
      <form className="stack" onSubmit={submit}>
        <Field label={commentLabel}>
          {(control) => (
            <input
              {...control}
              autoComplete="off"
              value={comment}
              onChange={(event) => setComment(event.target.value)}
            />
          )}
        </Field>
        {reassign.error && <Notice tone="danger">{reassign.error.message}</Notice>}
        <div className="actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={reassign.isPending} aria-disabled={assignees.length === 0}>
            Reassign
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

interface CandidatesProps {
  search: string;
  excluded: string[];
  chosen: string[];
  onToggle: (name: string) => void;
}

/** Operators may search the directory. A participant may only look up a whole name. */
async function findCandidates(text: string, searches: boolean, signal: AbortSignal) {
  if (searches) return api.get("/directory", { query: { q: text, limit: 30 }, signal });
  try {
    // Without a letter or a digit it is no name, and a browser would read dots as part of the path.
    const found = /[\p{L}\d]/u.test(text) && (await api.get("/directory/{name}", { path: { name: text }, signal }));
    return { items: found && !found.disabled ? [found] : [], next: "" };
  } catch (error) {
    if (hasStatus(error, 404)) return { items: [], next: "" };
    throw error;
  }
}

function Candidates({ search, excluded, chosen, onToggle }: CandidatesProps) {
  const searches = covers(useMe().role, "operator");
  const { data, error, refetch } = useQuery({
    queryKey: ["directory", "assignees", search],
    queryFn: ({ signal }) => findCandidates(search.trim(), searches, signal),
    placeholderData: keepPreviousData,
  });
  return (
    <fieldset className={`task-candidates ${searches ? "many" : ""}`} aria-label="People and groups">
      {!data && (error ? <Failed error={error} onRetry={refetch} /> : <Loading />)}
      {data?.items.map(({ name, displayName, kind }) => {
        const barred = excluded.includes(name);
        const notes = [displayName !== name && name, kind === "group" && "Group", barred && "Excluded from this task"];
        return (
          <label key={name} className="tick">
            <input type="checkbox" disabled={barred} checked={chosen.includes(name)} onChange={() => onToggle(name)} />
            <span>
              {displayName} <span className="tick-hint">{notes.filter(Boolean).join(" · ")}</span>
            </span>
          </label>
        );
      })}
      {data?.items.length === 0 && (
        <p className="muted">
          {searches ? "No person or group matches." : "Type the whole name that they sign in with, or a group’s."}
        </p>
      )}
      {data?.next && <p className="muted small">Type a name to find others.</p>}
    </fieldset>
  );
}
