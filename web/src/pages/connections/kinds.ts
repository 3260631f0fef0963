import type { Schemas } from "../../api/client";

export type Connection = Schemas["Connection"];
export type Kind = Connection["kind"];

export const connectionsKey = ["connections"];

export interface Setting {
  name: "username" | "parameter" | "tokenURL" | "clientID" | "scopes" | "audience" | "from" | "secret" | "refreshToken";
  label: string;
  hint?: string;
  placeholder?: string;
  optional?: boolean;
}

const client: Setting[] = [
  { name: "tokenURL", label: "Token URL", placeholder: "https://auth.example.com/token" },
  { name: "clientID", label: "Client ID" },
];

/** What each kind asks for, beyond a URL and limits. */
export const kinds: Record<Kind, { label: string; settings: Setting[] }> = {
  bearer: { label: "Bearer token", settings: [{ name: "secret", label: "Token" }] },
  header: {
    label: "Key in a header",
    settings: [
      { name: "parameter", label: "Header", placeholder: "X-API-Key" },
      { name: "secret", label: "Key" },
    ],
  },
  query: {
    label: "Key in the query",
    settings: [
      { name: "parameter", label: "Parameter", placeholder: "api_key" },
      { name: "secret", label: "Key" },
    ],
  },
  basic: {
    label: "Basic authentication",
    settings: [
      { name: "username", label: "User name", optional: true, hint: "Without one, the key is sent in its place." },
      { name: "secret", label: "Password or key" },
    ],
  },
  oauth2_client: {
    label: "OAuth2 client credentials",
    settings: [
      ...client,
      { name: "secret", label: "Client secret" },
      { name: "scopes", label: "Scopes", optional: true, hint: "With spaces between them." },
      { name: "audience", label: "Audience", optional: true },
    ],
  },
  oauth2_refresh: {
    label: "OAuth2 refresh token",
    settings: [
      ...client,
      { name: "secret", label: "Client secret", optional: true },
      { name: "refreshToken", label: "Refresh token" },
    ],
  },
  smtp: {
    label: "Mail server (SMTP)",
    settings: [
      { name: "from", label: "Sender", placeholder: "Looptrail <flows@example.com>" },
      { name: "username", label: "User name", optional: true },
      { name: "secret", label: "Password", optional: true },
    ],
  },
  none: { label: "No credentials", settings: [] },
};

/** Services whose settings are known, which a new connection can start from. */
export const presets: Record<string, Partial<Connection> & { label: string; kind: Kind }> = {
  slack: { label: "Slack", name: "slack", kind: "bearer", url: "https://slack.com/api", rate: "1/s" },
  openai: { label: "OpenAI or compatible", name: "ai", kind: "bearer", url: "https://api.openai.com/v1" },
};

export function isSecret({ name }: Setting): boolean {
  return name === "secret" || name === "refreshToken";
}

export function limitsOf({ rate, concurrency }: Connection): string {
  return [rate, concurrency && `${concurrency} at once`].filter(Boolean).join(", ");
}
