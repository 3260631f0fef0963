import type { Role } from "../../api/me";

/** The roles, from the least to the most. */
export const roles = {
  participant: { label: "Participant", about: "Sees and answers only their own tasks." },
  operator: { label: "Operator", about: "Also reads, starts and cancels executions." },
  editor: { label: "Editor", about: "Also changes and publishes workflows." },
  admin: { label: "Administrator", about: "Also manages people, and answers any task." },
} satisfies Record<Role, { label: string; about: string }>;
