import "./deliveries.css";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { ArrowLeft, Radio, SearchX } from "lucide-react";
import { api, type Schemas } from "../../api/client";
import { useLiveList } from "../../api/pages";
import { ListCard } from "../../ui/ListCard";
import { PageHeader } from "../../ui/PageHeader";
import { Empty } from "../../ui/States";
import { Time } from "../../ui/Time";
import { ShareEventTypeButton } from "../sharing/ShareButtons";
import { SearchField } from "./SearchField";
import { VerdictBadge } from "./Verdict";

const back = (
  <Link to="/workflows" activeOptions={{ exact: true }}>
    <ArrowLeft /> Workflows
  </Link>
);

export function EventsPage() {
  const { q = "" } = useSearch({ from: "/shell/events" });
  const navigate = useNavigate({ from: "/events" });
  const list = useLiveList(["deliveries", "events", q], (page, signal) =>
    api.get("/events", { query: { q, ...page }, signal }),
  );
  const empty = q ? (
    <Empty icon={SearchX} title="No event matches" action={<ShareEventTypeButton type={q.trim()} worded />} />
  ) : (
    <Empty icon={Radio} title="No event has arrived">
      Programs send them to <code>POST /api/v1/events</code>, and workflows with an <code>emit</code> step.
    </Empty>
  );
  return (
    <div className="page">
      <PageHeader title="Events" back={back}>
        Each event that was posted or emitted, and which workflows it reached.
      </PageHeader>
      <search className="delivery-filters">
        <SearchField
          placeholder="Type, key or id"
          text={q}
          onSettle={(text) => navigate({ search: { q: text }, replace: Boolean(q && text), resetScroll: false })}
        />
      </search>
      <ListCard list={list} of="events" empty={empty}>
        {(events) => (
          <ul className="list">
            {events.map((event) => (
              <EventRow key={`${event.source}:${event.by}:${event.id}`} event={event} />
            ))}
          </ul>
        )}
      </ListCard>
    </div>
  );
}

function EventRow({ event }: { event: Schemas["AcceptedEvent"] }) {
  return (
    <li className="event-row">
      <div>
        <div className="event-type">
          <div className="truncate">
            <strong>{event.type}</strong>
            {event.key && ` for ${event.key}`}
          </div>
          <ShareEventTypeButton type={event.type} />
        </div>
        <div className="muted small truncate">
          <Time value={event.acceptedAt} exact /> · <code>{event.id}</code>
        </div>
      </div>
      <div className="event-fate">
        {event.reason && <span className="muted">{event.reason}</span>}
        {event.deliveries.map(({ id, workflow, verdict }) => (
          <div key={id} className="row">
            <VerdictBadge verdict={verdict} />
            <Link to="/workflows/$name/deliveries" params={{ name: workflow }} search={{ delivery: id }}>
              {workflow}
            </Link>
          </div>
        ))}
      </div>
    </li>
  );
}
