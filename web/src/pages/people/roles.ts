import type { Role } from "../../api/me";

/** The roles, from the least to the most. */
export const roles = {
  participant: { label: "Participant", about: "Answers their own tasks, and sees nothing else." },
  operator: { label: "Operator", about: "Answers tasks, and reads, starts and cancels executions." },
  editor: { label: "Editor", about: "Does what an operator does, and publishes workflows." },
  admin: { label: "Administrator", about: "Does everything, manages people, and may answer any task." },
} satisfies Record<Role, { label: string; about: string }>;
