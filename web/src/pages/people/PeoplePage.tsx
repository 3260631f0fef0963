import "./people.css";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { Button } from "../../ui/Button";
import { PageHeader } from "../../ui/PageHeader";
import { GroupDialog, GroupList } from "./GroupList";
import { AddPersonDialog } from "./PersonDialogs";
import { PersonList } from "./PersonList";

export function PeoplePage() {
  const { show, group } = useSearch({ from: "/shell/people" });
  const showsGroups = show === "groups";
  const [adding, setAdding] = useState(false);
  const close = () => setAdding(false);
  return (
    <div className="page">
      <PageHeader
        title="People"
        actions={
          <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
            {showsGroups ? "Add a group" : "Add a person"}
          </Button>
        }
      >
        Who can sign in, what they may do, and the groups that tasks are assigned to.
      </PageHeader>
      <Lists key={`${show} ${group}`} showsGroups={showsGroups} group={group} />
      {adding && (showsGroups ? <GroupDialog onClose={close} /> : <AddPersonDialog group={group} onClose={close} />)}
    </div>
  );
}

function Lists({ showsGroups, group }: { showsGroups: boolean; group?: string }) {
  const navigate = useNavigate();
  const [q, setQ] = useState("");
  return (
    <>
      <div className="row people-tools">
        <fieldset className="people-tabs" aria-label="Show">
          <Button aria-pressed={!showsGroups} onClick={() => navigate({ to: "/people" })}>
            Accounts
          </Button>
          <Button aria-pressed={showsGroups} onClick={() => navigate({ to: "/people", search: { show: "groups" } })}>
            Groups
          </Button>
        </fieldset>
        {group && (
          <Link to="/people" className="button people-filter" aria-label={`In ${group}: show everyone`}>
            <span className="truncate">In {group}</span> <X />
          </Link>
        )}
        <input
          type="search"
          aria-label="Search by name"
          placeholder="Search by name"
          maxLength={254}
          value={q}
          onChange={(event) => setQ(event.target.value)}
        />
      </div>
      {showsGroups ? <GroupList q={q} /> : <PersonList q={q} group={group} />}
    </>
  );
}
