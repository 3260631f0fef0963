import { useQuery } from "@tanstack/react-query";
import type { ComponentProps } from "react";
import { api } from "../../api/client";
import { Field } from "../../ui/Field";
import { SettlingInput } from "../../ui/SettlingInput";
import { statuses } from "../../ui/Status";
import { betweenDates, executionStatuses, type Filters, periods } from "./filters";

interface ExecutionFiltersProps {
  filters: Filters;
  onChange: (change: Filters) => void;
}

export function ExecutionFilters({ filters, onChange }: ExecutionFiltersProps) {
  const { data } = useQuery({
    queryKey: ["workflows", "choices"],
    queryFn: ({ signal }) => api.get("/workflows", { query: { limit: 1000 }, signal }),
    staleTime: 60_000,
  });
  const workflows = new Map(data?.items.map(({ name, title }) => [name, title ? `${title} (${name})` : name]));
  if (filters.workflow && !workflows.has(filters.workflow)) workflows.set(filters.workflow, filters.workflow);

  const choice = (name: keyof Filters, label: string, any: string, options: [value: string, label: string][]) => (
    <Field label={label}>
      {(control) => (
        <select {...control} value={filters[name] ?? ""} onChange={(event) => onChange({ [name]: event.target.value })}>
          <option value="">{any}</option>
          {options.map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
  const typed = (name: keyof Filters, label: string, input: ComponentProps<"input">) => (
    <Field label={label}>
      {(control) => (
        <SettlingInput
          {...control}
          {...input}
          text={filters[name] ?? ""}
          onSettle={(text) => onChange({ [name]: text })}
        />
      )}
    </Field>
  );
  return (
    <search className="execution-filters">
      {typed("q", "Search", { type: "search", placeholder: "Title or id", maxLength: 256 })}
      {choice("workflow", "Workflow", "All workflows", [...workflows])}
      {choice(
        "status",
        "Status",
        "Any status",
        executionStatuses.map((status) => [status, statuses[status].label]),
      )}
      {choice("started", "Started", "Any time", [
        ...periods.map(({ id, label }): [string, string] => [id, label]),
        [betweenDates, "Choose dates"],
      ])}
      {filters.started === betweenDates && (
        <div className="execution-dates">
          {typed("from", "First day", { type: "date", max: "9999-12-31" })}
          {typed("to", "Last day", { type: "date", max: "9999-12-31" })}
        </div>
      )}
    </search>
  );
}
