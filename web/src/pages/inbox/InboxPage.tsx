import { Link, useLocation, useSearch } from "@tanstack/react-router";
import { CheckCheck, ChevronRight, Inbox } from "lucide-react";
import { api } from "../../api/client";
import { covers, useMe } from "../../api/me";
import { useLiveList } from "../../api/pages";
import { ListCard } from "../../ui/ListCard";
import { PageHeader } from "../../ui/PageHeader";
import { Empty, Notice } from "../../ui/States";
import { StatusBadge } from "../../ui/Status";
import { Time } from "../../ui/Time";
import { Decision, Marks } from "./Marks";
import { namesOf, passName, type Task, whereaboutsOf } from "./wording";

declare module "@tanstack/react-router" {
  interface HistoryState {
    /** Tells the inbox what became of a task that has left it. */
    handedOn?: string;
  }
}

const mine = {
  id: undefined,
  label: "To do",
  needs: "participant",
  filter: { mine: true, status: "open" },
  empty: { icon: CheckCheck, tone: "success", title: "Nothing is waiting for you" },
  advice: "When a workflow needs your answer, the task appears here.",
} as const;

const views = [
  mine,
  {
    id: "answered",
    label: "Answered",
    needs: "participant",
    filter: { answered: true },
    empty: { icon: Inbox, title: "You have not answered a task yet" },
    advice: "What you answer is kept here.",
  },
  {
    id: "all",
    label: "All open",
    needs: "operator",
    filter: { status: "open" },
    empty: { icon: CheckCheck, tone: "success", title: "No task is open" },
    advice: "No workflow is waiting for anyone.",
  },
] as const;

export function InboxPage() {
  const me = useMe();
  const search = useSearch({ from: "/shell/inbox" });
  const handedOn = useLocation({ select: ({ state }) => state.handedOn });
  const offered = views.filter(({ needs }) => covers(me.role, needs));
  const view = offered.find(({ id }) => id === search.view) ?? mine;
  const list = useLiveList(["tasks", view.filter], (page, signal) =>
    api.get("/tasks", { query: { ...view.filter, ...page }, signal }),
  );
  const toAll = view === mine && covers(me.role, "operator") && (
    <Link to="/inbox" search={{ view: "all" }} className="button">
      See what waits for others
    </Link>
  );
  return (
    <div className="page narrow">
      <PageHeader title="Inbox" />
      {handedOn && <Notice tone="success">{handedOn}</Notice>}
      <nav className="inbox-views" aria-label="Which tasks">
        {offered.map(({ id, label }) => (
          <Link key={label} to="/inbox" search={{ view: id }} activeOptions={{ exact: true }}>
            {label}
          </Link>
        ))}
      </nav>
      <ListCard
        list={list}
        of="tasks"
        empty={
          <Empty {...view.empty} action={toAll}>
            {view.advice}
          </Empty>
        }
      >
        {(tasks) => (
          <ul className="list">
            {tasks.map((task) => (
              <TaskRow key={task.id} task={task} />
            ))}
          </ul>
        )}
      </ListCard>
    </div>
  );
}

function TaskRow({ task }: { task: Task }) {
  const { name } = useMe();
  const answer = task.trail.find(({ kind, by }) => kind === "answered" && by === name);
  return (
    <li className="task-row">
      <div className="task-row-text">
        <Link to="/inbox/$task" params={{ task: task.id }} className="row-link">
          {task.title}
        </Link>
        <div className="muted small">{whereaboutsOf(task)}</div>
        <div className="row">
          {answer && <Decision decision={answer.decision} />}
          {task.status === "cancelled" && <StatusBadge status="cancelled" />}
          <Marks task={task} pass={passName(task.context.passes)} />
          <span className="muted small">
            {answer ? "You answered " : `For ${namesOf(task.assignees, "or")}, opened `}
            <Time value={answer?.at ?? task.createdAt} />
          </span>
        </div>
      </div>
      <ChevronRight className="muted" />
    </li>
  );
}
