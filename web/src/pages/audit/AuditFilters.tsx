import { useQuery } from "@tanstack/react-query";
import type { ComponentProps } from "react";
import { api } from "../../api/client";
import { Field } from "../../ui/Field";
import { SettlingInput } from "../../ui/SettlingInput";
import { actionLabel } from "./wording";

/** The page's URL. from and to are days in the reader's zone, and both count. */
export type Filters = Partial<Record<"actor" | "action" | "subject" | "from" | "to", string>>;

export function AuditFilters({ filters, onChange }: { filters: Filters; onChange: (change: Filters) => void }) {
  const { data } = useQuery({
    queryKey: ["audit", "actions"],
    queryFn: ({ signal }) => api.get("/audit/actions", { signal }),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const actions = new Set(data?.items.map(({ name }) => name));
  if (filters.action) actions.add(filters.action);

  const input = (name: keyof Filters, label: string, props: ComponentProps<"input">) => (
    <Field label={label}>
      {(control) => (
        <SettlingInput
          {...props}
          {...control}
          onSettle={(text) => onChange({ [name]: text })}
          text={filters[name] ?? ""}
        />
      )}
    </Field>
  );
  const day = { type: "date", max: "9999-12-31" };
  return (
    <search className="audit-filters">
      {input("actor", "Who", { type: "search", placeholder: "User name", maxLength: 254 })}
      <Field label="Action">
        {(control) => (
          <select
            {...control}
            value={filters.action ?? ""}
            onChange={({ target }) => onChange({ action: target.value })}
          >
            <option value="">Any action</option>
            {[...actions].map((name) => (
              <option key={name} value={name}>
                {actionLabel(name)}
              </option>
            ))}
          </select>
        )}
      </Field>
      {input("subject", "About", { type: "search", placeholder: "Name or id", maxLength: 254 })}
      {input("from", "First day", day)}
      {input("to", "Last day", day)}
    </search>
  );
}
