import type { QueryClient } from "@tanstack/react-query";
import { createRootRouteWithContext, createRoute, lazyRouteComponent, Outlet, redirect } from "@tanstack/react-router";
import { hasStatus } from "./api/client";
import { covers, meQuery, type Role } from "./api/me";
import { filterNames } from "./pages/executions/filters";
import { FolderUploadsProvider } from "./pages/files/FolderUploads";
import { historySearch } from "./pages/history/search";
import { inboxSearch } from "./pages/inbox/lists";
import { prefetchInsight } from "./pages/insight/queries";
import { NotAllowedError, NotFound } from "./shell/DeadEnds";
import { Shell } from "./shell/Shell";
import { textParams } from "./shell/search";

// A page is a lazy chunk: `component: lazyRouteComponent(() => import("./pages/inbox/InboxPage"), "InboxPage")`.
// It reads its URL with `useParams({ from: "/shell/inbox/$task" })` and `useSearch({ from: "/shell/inbox" })`.

const root = createRootRouteWithContext<{ queryClient: QueryClient }>()({
  component: () => (
    <FolderUploadsProvider>
      <Outlet />
    </FolderUploadsProvider>
  ),
});

const signIn = createRoute({
  getParentRoute: () => root,
  path: "/sign-in",
  validateSearch: textParams("next"),
  component: lazyRouteComponent(() => import("./pages/entry/SignInPage"), "SignInPage"),
});

const welcome = createRoute({
  getParentRoute: () => root,
  path: "/welcome",
  validateSearch: textParams("next"),
  component: lazyRouteComponent(() => import("./pages/entry/WelcomePage"), "WelcomePage"),
});

/** The parent of every page that needs someone signed in. */
const shell = createRoute({
  getParentRoute: () => root,
  id: "shell",
  beforeLoad: async ({ context, location }) => {
    try {
      return { role: (await context.queryClient.ensureQueryData(meQuery)).role };
    } catch (error) {
      if (!hasStatus(error, 401)) throw error;
      throw redirect({ to: "/sign-in", search: location.href === "/" ? {} : { next: location.href }, replace: true });
    }
  },
  component: Shell,
});

const getParentRoute = () => shell;

function needs(role: Role) {
  return ({ context }: { context: { role: Role } }) => {
    if (!covers(context.role, role)) throw new NotAllowedError();
  };
}

const home = createRoute({
  getParentRoute,
  path: "/",
  beforeLoad: ({ context }) => {
    throw redirect({ to: covers(context.role, "operator") ? "/executions" : "/inbox", replace: true });
  },
});

const workflows = createRoute({
  getParentRoute,
  path: "/workflows",
  beforeLoad: needs("operator"),
  validateSearch: textParams("view"),
  component: lazyRouteComponent(() => import("./pages/workflows/WorkflowsPage"), "WorkflowsPage"),
});

const workflow = createRoute({
  getParentRoute,
  path: "/workflows/$name",
  beforeLoad: needs("operator"),
  validateSearch: textParams("source", "started", "from", "to", "version"),
  loader: ({ context, params, location }) => void prefetchInsight(context.queryClient, params.name, location.search),
  component: lazyRouteComponent(() => import("./pages/workflows/WorkflowPage"), "WorkflowPage"),
});

const newWorkflow = createRoute({
  getParentRoute,
  path: "/new-workflow",
  beforeLoad: needs("editor"),
  component: lazyRouteComponent(() => import("./pages/editor/NewWorkflowPage"), "NewWorkflowPage"),
});

const editor = createRoute({
  getParentRoute,
  path: "/workflows/$name/edit",
  beforeLoad: needs("editor"),
  validateSearch: textParams("tab", "step"),
  component: lazyRouteComponent(() => import("./pages/editor/EditorPage"), "EditorPage"),
});

const executions = createRoute({
  getParentRoute,
  path: "/executions",
  beforeLoad: needs("operator"),
  validateSearch: textParams(...filterNames),
  component: lazyRouteComponent(() => import("./pages/executions/ExecutionsPage"), "ExecutionsPage"),
});

const history = createRoute({
  getParentRoute,
  path: "/executions/$id",
  validateSearch: historySearch,
  component: lazyRouteComponent(() => import("./pages/history/HistoryPage"), "HistoryPage"),
});

const shared = createRoute({
  getParentRoute,
  path: "/shared",
  component: lazyRouteComponent(() => import("./pages/sharing/SharedPage"), "SharedPage"),
});

const inbox = createRoute({
  getParentRoute,
  path: "/inbox",
  validateSearch: inboxSearch,
  component: lazyRouteComponent(() => import("./pages/inbox/InboxPage"), "InboxPage"),
});

const task = createRoute({
  getParentRoute,
  path: "/inbox/$task",
  validateSearch: inboxSearch,
  component: lazyRouteComponent(() => import("./pages/inbox/TaskPage"), "TaskPage"),
});

const deliveries = createRoute({
  getParentRoute,
  path: "/workflows/$name/deliveries",
  beforeLoad: needs("operator"),
  validateSearch: textParams("verdict", "q", "delivery"),
  component: lazyRouteComponent(() => import("./pages/deliveries/DeliveriesPage"), "DeliveriesPage"),
});

const state = createRoute({
  getParentRoute,
  path: "/workflows/$name/state",
  beforeLoad: needs("operator"),
  validateSearch: textParams("q", "key"),
  component: lazyRouteComponent(() => import("./pages/state/StatePage"), "StatePage"),
});

const events = createRoute({
  getParentRoute,
  path: "/events",
  beforeLoad: needs("operator"),
  validateSearch: textParams("q"),
  component: lazyRouteComponent(() => import("./pages/deliveries/EventsPage"), "EventsPage"),
});

const forms = createRoute({
  getParentRoute,
  path: "/forms",
  component: lazyRouteComponent(() => import("./pages/forms/FormsPage"), "FormsPage"),
});

/** A public form needs nobody signed in, so it stands outside the shell. */
const form = createRoute({
  getParentRoute: () => root,
  path: "/forms/$name",
  component: lazyRouteComponent(() => import("./pages/forms/FormPage"), "FormPage"),
});

const requests = createRoute({
  getParentRoute,
  path: "/requests",
  component: lazyRouteComponent(() => import("./pages/requests/RequestsPage"), "RequestsPage"),
});

const request = createRoute({
  getParentRoute,
  path: "/requests/$id",
  component: lazyRouteComponent(() => import("./pages/requests/RequestPage"), "RequestPage"),
});

/** A private link needs nobody signed in either. */
const linkedRequest = createRoute({
  getParentRoute: () => root,
  path: "/request",
  component: lazyRouteComponent(() => import("./pages/requests/RequestPage"), "LinkedRequestPage"),
});

const linkedTask = createRoute({
  getParentRoute: () => root,
  path: "/task",
  component: lazyRouteComponent(() => import("./pages/outsider/LinkedTaskPage"), "LinkedTaskPage"),
});

const files = createRoute({
  getParentRoute,
  path: "/files",
  beforeLoad: needs("operator"),
  validateSearch: textParams("folder", "q", "file"),
  component: lazyRouteComponent(() => import("./pages/files/FilesPage"), "FilesPage"),
});

const connections = createRoute({
  getParentRoute,
  path: "/connections",
  beforeLoad: needs("editor"),
  validateSearch: textParams("connected"),
  component: lazyRouteComponent(() => import("./pages/connections/ConnectionsPage"), "ConnectionsPage"),
});

const consentAnswer = createRoute({
  getParentRoute,
  path: "/connections/$name/callback",
  beforeLoad: needs("editor"),
  validateSearch: textParams("state", "code", "error", "error_description"),
  component: lazyRouteComponent(() => import("./pages/connections/CallbackPage"), "CallbackPage"),
});

const settings = createRoute({
  getParentRoute,
  path: "/settings",
  beforeLoad: needs("editor"),
  component: lazyRouteComponent(() => import("./pages/settings/SettingsPage"), "SettingsPage"),
});

const people = createRoute({
  getParentRoute,
  path: "/people",
  beforeLoad: needs("admin"),
  validateSearch: textParams("show", "group"),
  component: lazyRouteComponent(() => import("./pages/people/PeoplePage"), "PeoplePage"),
});

const audit = createRoute({
  getParentRoute,
  path: "/audit",
  beforeLoad: needs("admin"),
  validateSearch: textParams("actor", "action", "subject", "from", "to"),
  component: lazyRouteComponent(() => import("./pages/audit/AuditPage"), "AuditPage"),
});

const account = createRoute({
  getParentRoute,
  path: "/account",
  component: lazyRouteComponent(() => import("./pages/account/AccountPage"), "AccountPage"),
});

const unknown = createRoute({ getParentRoute, path: "$", component: NotFound });

export const routeTree = root.addChildren([
  signIn,
  welcome,
  form,
  linkedRequest,
  linkedTask,
  shell.addChildren([
    home,
    workflows,
    workflow,
    newWorkflow,
    editor,
    deliveries,
    state,
    events,
    executions,
    history,
    shared,
    inbox,
    task,
    forms,
    requests,
    request,
    files,
    connections,
    consentAnswer,
    settings,
    people,
    audit,
    account,
    unknown,
  ]),
]);
