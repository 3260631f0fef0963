import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { SearchX, Users } from "lucide-react";
import { useState } from "react";
import { api } from "../../api/client";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { Form, type FormValues } from "../../ui/Form";
import { plural } from "../../ui/format";
import { Empty, Failed, Loading } from "../../ui/States";
import { asTyped } from "../account/PasswordField";
import { NameCell } from "./NameCell";
import { type Group, groupsQuery, useRefresh } from "./queries";

export function GroupList({ q = "" }: { q?: string }) {
  const groups = useQuery(groupsQuery);
  const [opened, setOpened] = useState<Group>();

  function content() {
    if (groups.isPending) return <Loading label="Loading the groups" />;
    if (groups.isError) {
      return <Failed title="The groups could not be loaded" error={groups.error} onRetry={groups.refetch} />;
    }
    if (groups.data.length === 0) {
      return (
        <Empty icon={Users} title="There are no groups yet">
          A task that is assigned to a group, such as legal, can be answered by anyone in it.
        </Empty>
      );
    }
    const part = q.trim().toLowerCase();
    const found = groups.data.filter((group) => `${group.name}\n${group.displayName}`.toLowerCase().includes(part));
    if (found.length === 0) {
      return (
        <Empty icon={SearchX} title="No group matches">
          Try another part of its name.
        </Empty>
      );
    }
    return (
      <table className="table people-table">
        <thead>
          <tr>
            <th>Name</th>
            <th>Members</th>
          </tr>
        </thead>
        <tbody>
          {found.map((group) => (
            <tr key={group.name}>
              <NameCell of={group} onOpen={() => setOpened(group)} />
              <td>
                <Link to="/people" search={{ group: group.name }}>
                  {plural(group.members, "person", "people")}
                </Link>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    );
  }

  return (
    <>
      <div className="card">{content()}</div>
      {opened && <GroupDialog group={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}

/** Changes a group, or without one adds it. */
export function GroupDialog({ group, onClose }: { group?: Group; onClose: () => void }) {
  const refresh = useRefresh();
  async function save({ text }: FormValues) {
    const displayName = text("displayName");
    await (group
      ? api.patch("/groups/{name}", {
          path: { name: group.name },
          body: { displayName, disabled: text("disabled") !== "" },
        })
      : api.post("/groups", { body: { name: text("name"), displayName } }));
    await refresh();
    onClose();
  }
  return (
    <Dialog title={group ? `Edit ${group.name}` : "Add a group"} onClose={onClose}>
      <Form submitLabel={group ? "Save" : "Add the group"} onSubmit={save} onCancel={onClose}>
        {!group && (
          <Field label="Short name" hint="What workflows assign tasks to, such as legal. It cannot be changed.">
            {(control) => <input {...control} {...asTyped} name="name" autoComplete="off" required />}
          </Field>
        )}
        <Field label="Full name" hint="What people see, such as Legal team.">
          {(control) => <input {...control} name="displayName" defaultValue={group?.displayName} autoComplete="off" />}
        </Field>
        {group && (
          <label className="group-switch">
            <input type="checkbox" name="disabled" defaultChecked={group.disabled} />
            <span>Disabled</span>{" "}
            <span className="muted small">It is no longer offered anywhere. Take everyone out of it first.</span>
          </label>
        )}
      </Form>
    </Dialog>
  );
}
