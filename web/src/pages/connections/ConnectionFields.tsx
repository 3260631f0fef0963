import type { ComponentProps } from "react";
import type { Schemas } from "../../api/client";
import { Field } from "../../ui/Field";
import type { FormValues } from "../../ui/Form";
import { asTyped } from "../account/PasswordField";
import { type Connection, isSecret, type Kind, kinds, type Setting } from "./kinds";

export function inputOf(kind: Kind, { text, list }: FormValues): Schemas["ConnectionInput"] {
  return {
    ...Object.fromEntries(kinds[kind].settings.map(({ name }) => [name, text(name)])),
    kind,
    url: text("url"),
    description: text("description"),
    scopes: [text("scopes")],
    taskMail: list("taskMail").length > 0,
    rate: text("rate"),
    concurrency: Number(text("concurrency")),
  };
}

function Input({ label, hint, ...input }: { label: string; hint?: string } & ComponentProps<"input">) {
  return (
    <Field
      label={
        <>
          {label} {!input.required && input.type !== "password" && <span className="muted small">optional</span>}
        </>
      }
      hint={hint}
    >
      {(control) => <input {...control} {...asTyped} autoComplete="off" {...input} />}
    </Field>
  );
}

interface ConnectionFieldsProps {
  kind: Kind;
  start: Partial<Connection>;
  isNew: boolean;
}

export function ConnectionFields({ kind, start, isNew }: ConnectionFieldsProps) {
  const mail = kind === "smtp";
  return (
    <>
      {isNew && (
        <Input
          label="Name"
          hint="What steps call it: small letters, digits, - and _."
          name="name"
          defaultValue={start.name}
          pattern="\s*[a-z0-9][a-z0-9_\-]*\s*"
          required
        />
      )}
      <Input
        label={mail ? "Server" : "Base URL"}
        hint={
          mail
            ? "For port 465, start with smtps://."
            : "A step's url goes on from here. The secret goes to no other host."
        }
        name="url"
        placeholder={mail ? "smtp://mail.example.com:587" : "https://api.example.com/v1"}
        defaultValue={start.url}
        required
      />
      {kinds[kind].settings.map((setting) => (
        <SettingInput key={`${kind} ${setting.name}`} setting={setting} start={start.kind === kind ? start : {}} />
      ))}
      {mail && (
        <label className="connection-switch">
          <input type="checkbox" name="taskMail" defaultChecked={start.taskMail} />
          Tell people of their tasks through this server
        </label>
      )}
      <div className="connection-limits">
        <Input label="Rate" hint="Such as 5/s or 100/10m." name="rate" defaultValue={start.rate} />
        <Input label="Calls at once" name="concurrency" type="number" min={1} defaultValue={start.concurrency} />
      </div>
      <Input label="Description" name="description" defaultValue={start.description} />
    </>
  );
}

function SettingInput({ setting, start }: { setting: Setting; start: Partial<Connection> }) {
  const { optional, ...input } = setting;
  if (!isSecret(setting)) {
    const value = start[setting.name as keyof Connection];
    return (
      <Input
        {...input}
        required={!optional}
        defaultValue={Array.isArray(value) ? value.join(" ") : String(value ?? "")}
      />
    );
  }
  return (
    <Input
      {...input}
      type="password"
      autoComplete="new-password"
      required={!optional && !start.hasSecret}
      hint={
        start.hasSecret
          ? "Leave it empty to keep what is stored. A new host needs it again."
          : "It is stored encrypted, and never shown again."
      }
    />
  );
}
