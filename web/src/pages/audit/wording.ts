const labels: Record<string, string> = {
  "workflow.released": "Held deliveries released",
  "workflow.discarded": "Held deliveries discarded",
  "workflow.retried": "Failed executions retried",
  "workflow.secret_replaced": "Webhook secret replaced",
  "person.signed_in": "Signed in",
  "person.password_changed": "Password changed",
  "person.sso_requested": "Asked to move to single sign-on",
  "person.link_made": "Password link made",
  "person.link_used": "Sign-in link used",
};

/** "workflow.published" reads "Workflow published". */
export function actionLabel(action: string): string {
  const words = action.replace(/[._]/g, " ");
  return labels[action] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

const listedItems = 5;

function valueText(value: unknown): string {
  if (Array.isArray(value)) {
    const more = value.length - listedItems;
    return (value.slice(0, listedItems).map(valueText).join(", ") || "none") + (more > 0 ? ` and ${more} more` : "");
  }
  if (typeof value !== "object" || value === null) return String(value);
  return valueText(Object.entries(value).map(([name, member]) => `${name} → ${valueText(member)}`));
}

export function detailsText(details: Record<string, unknown>): string {
  return Object.entries(details)
    .map(([name, value]) => `${name.replace(/[A-Z]/g, " $&").toLowerCase()}: ${valueText(value)}`)
    .join(" · ");
}
