import "./forms.css";
import { Link } from "@tanstack/react-router";
import { ClipboardList, Globe } from "lucide-react";
import { api } from "../../api/client";
import { useLiveList } from "../../api/pages";
import { ListCard } from "../../ui/ListCard";
import { PageHeader } from "../../ui/PageHeader";
import { Empty } from "../../ui/States";
import { titleOf } from "./title";

export function FormsPage() {
  const list = useLiveList(["forms", "list"], (_, signal) => api.get("/forms", { signal }));
  const empty = (
    <Empty icon={ClipboardList} title="No forms yet">
      A workflow that starts with a form appears here once it is published, and shared with you.
    </Empty>
  );
  return (
    <div className="page narrow">
      <PageHeader title="Forms" />
      <ListCard list={list} of="forms" empty={empty}>
        {(forms) => (
          <ul className="list">
            {forms.map((form) => (
              <li key={form.name} className="form-row">
                <div>
                  <Link to="/forms/$name" params={{ name: form.name }} className="row-link">
                    {titleOf(form)}
                  </Link>
                  {form.description && <p className="muted">{form.description}</p>}
                </div>
                {form.public && (
                  <span className="badge" data-tone="info">
                    <Globe /> Public
                  </span>
                )}
              </li>
            ))}
          </ul>
        )}
      </ListCard>
    </div>
  );
}
