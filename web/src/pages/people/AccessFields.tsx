import { useQuery } from "@tanstack/react-query";
import type { Role } from "../../api/me";
import { Button } from "../../ui/Button";
import type { FormValues } from "../../ui/Form";
import { Notice } from "../../ui/States";
import { groupsQuery } from "./queries";
import { roles } from "./roles";

interface Access {
  role: Role;
  groups: string[];
}

export function accessOf({ text, list }: FormValues): Access {
  return { role: text("role") as Role, groups: list("groups").sort() };
}

/** A person's role and groups. */
export function AccessFields({ access: { role, groups } }: { access: Access }) {
  return (
    <>
      <fieldset className="access">
        <legend>Role</legend>
        <div className="access-roles">
          {Object.entries(roles).map(([value, { label, about }]) => (
            <label key={value}>
              <input type="radio" name="role" value={value} defaultChecked={value === role} />
              <strong>{label}</strong> <span className="muted small">{about}</span>
            </label>
          ))}
        </div>
      </fieldset>
      <GroupBoxes held={groups} />
    </>
  );
}

function GroupBoxes({ held }: { held: string[] }) {
  const all = useQuery(groupsQuery);
  // Those that are held always have a box, so that saving before the list arrives drops none.
  const labels = new Map(held.map((name) => [name, name]));
  for (const group of all.data ?? []) {
    if (!group.disabled) labels.set(group.name, group.displayName);
  }
  return (
    <fieldset className="access">
      <legend>Groups</legend>
      <div className="access-groups row">
        {[...labels].map(([name, label]) => (
          <label key={name} title={name}>
            <input type="checkbox" name="groups" value={name} defaultChecked={held.includes(name)} />
            <span className="truncate">{label}</span>
          </label>
        ))}
        {all.isPending && <p className="muted">Loading the groups…</p>}
        {all.isSuccess && labels.size === 0 && <p className="muted">There are none yet. Add them under Groups.</p>}
      </div>
      {all.isError && (
        <Notice
          tone="warning"
          action={
            <Button small onClick={() => all.refetch()}>
              Try again
            </Button>
          }
        >
          The groups could not be loaded.
        </Notice>
      )}
    </fieldset>
  );
}
