import { useSearch } from "@tanstack/react-router";
import { api } from "../../api/client";
import { Field } from "../../ui/Field";
import { Form, type FormValues } from "../../ui/Form";
import { asTyped, PasswordField } from "../account/PasswordField";
import { Entry } from "./Entry";
import { goOn } from "./next";

const help = (
  <>
    <p>No password, or forgotten it? Ask an administrator for a link that sets one.</p>
    <p>Setting up this server? Open the link that it printed when it started.</p>
  </>
);

export function SignInPage() {
  const { next } = useSearch({ from: "/sign-in" });
  async function signIn({ text }: FormValues) {
    await api.post("/session", { body: { name: text("name"), password: text("password") } });
    goOn(next);
  }
  return (
    <Entry title="Sign in" help={help}>
      <h1>Sign in</h1>
      <Form submitLabel="Sign in" onSubmit={signIn}>
        <Field label="User name or e-mail address">
          {/* biome-ignore lint/a11y/noAutofocus: the page is this form alone */}
          {(control) => <input {...control} {...asTyped} name="name" autoComplete="username" required autoFocus />}
        </Field>
        <PasswordField label="Password" name="password" />
      </Form>
    </Entry>
  );
}
