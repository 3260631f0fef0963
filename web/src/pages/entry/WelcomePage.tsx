import { useQuery } from "@tanstack/react-query";
import { Link, useLocation, useSearch } from "@tanstack/react-router";
import { Unlink } from "lucide-react";
import { api, hasStatus } from "../../api/client";
import { Form, type FormValues } from "../../ui/Form";
import { Empty, Failed, Loading } from "../../ui/States";
import { PasswordField, PasswordOwner } from "../account/PasswordField";
import { PersonNameFields } from "../people/PersonNameFields";
import { Entry } from "./Entry";
import { goOn } from "./next";

export function WelcomePage() {
  const { next } = useSearch({ from: "/welcome" });
  const key = useLocation({ select: ({ hash }) => hash.trim() });

  async function accept({ text }: Pick<FormValues, "text">) {
    const body = { key, name: text("name"), displayName: text("displayName"), password: text("password") };
    await api.post("/welcome/accept", { body });
    goOn(next);
  }
  const link = useQuery({
    queryKey: ["welcome", key],
    queryFn: async () => {
      const welcome = await api.post("/welcome", { body: { key } });
      if (welcome.purpose === "demo") await accept({ text: () => "" });
      return welcome;
    },
    staleTime: Number.POSITIVE_INFINITY,
  });

  if (hasStatus(link.error, 410)) return <Spent />;
  if (link.isError) {
    return (
      <Entry title="Welcome">
        <Failed title="The link could not be checked" heading="h1" error={link.error} onRetry={link.refetch} />
      </Entry>
    );
  }
  if (link.isPending || link.data.purpose === "demo") {
    return (
      <Entry title="Welcome">
        <Loading label="Checking the link" />
      </Entry>
    );
  }
  if (link.data.purpose === "setup") {
    return (
      <Entry title="Welcome">
        <div className="entry-heading">
          <h1>Welcome to Looptrail</h1>
          <p className="muted">Create your account. You will be the administrator, who adds everyone else.</p>
        </div>
        <Form key={key} submitLabel="Create the account" onSubmit={accept}>
          <PersonNameFields own />
          <PasswordField label="Password" name="password" choosing />
        </Form>
      </Entry>
    );
  }
  const { name = "", displayName } = link.data;
  return (
    <Entry title="Choose your password">
      <div className="entry-heading">
        <h1>Choose your password</h1>
        <p className="muted">
          Hello, {displayName}. From now on you sign in as <strong>{name}</strong>.
        </p>
      </div>
      <Form key={key} submitLabel="Save and sign in" onSubmit={accept}>
        <PasswordOwner name={name} />
        <PasswordField label="New password" name="password" choosing />
      </Form>
    </Entry>
  );
}

function Spent() {
  const title = "This link no longer works";
  const signIn = (
    <Link to="/sign-in" className="button">
      Go to sign-in
    </Link>
  );
  return (
    <Entry title={title} help={<p>If the server printed it, start the server again for a new one.</p>}>
      <Empty icon={Unlink} tone="warning" title={title} heading="h1" action={signIn}>
        It has been used, has expired, or was not copied whole. An administrator can give you another.
      </Empty>
    </Entry>
  );
}
