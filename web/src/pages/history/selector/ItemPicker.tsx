import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { api } from "../../../api/client";
import { Dialog } from "../../../ui/Dialog";
import { formatCount, plural } from "../../../ui/format";
import { Failed, Loading } from "../../../ui/States";
import { StatusIcon, statuses } from "../../../ui/Status";
import { useHistory } from "../context";
import type { Selector } from "../model";
import { historyKey } from "../queries";
import { type Item, itemsOf } from "./items";
import { PagedList, pageSize } from "./PagedList";
import { Chip, Earlier, GoTo } from "./PickerParts";
import { usePicker } from "./usePicker";

const filters = ["failed", "has_failure", "waiting", "running", "succeeded", "cancelled"] as const;

export function ItemPicker({ selector }: { selector: Selector }) {
  const { id, index, search, definitions } = useHistory();
  const { from, isChosen, pick, filter, close } = usePicker(selector);
  const { segment, count, items: counts } = selector;
  const total = index.total(selector);
  const status = filters.find((name) => name === search.status);
  const query = { segment, status, group: search.group, search: search.q };

  // A search lifts the filter that the list opened with, but not one that the reader has chosen since.
  const [preset] = useState(status);
  const presetOnly = status === preset && !search.group && !search.q;

  async function find(number: number): Promise<string> {
    const item = await itemsOf(id, segment).from(number - 1);
    if (item?.index !== number - 1) throw new Error(`Item ${formatCount(number)} has not started.`);
    return item.flowID;
  }

  const title = `Items of ${definitions.get(selector.step)?.title || selector.step}`;
  return (
    <Dialog title={title} className="picker" onClose={close}>
      <div className="picker-tools">
        <SearchBox text={search.q ?? ""} onSearch={(q) => filter(presetOnly ? { q, status: undefined } : { q })} />
        <GoTo kind="item" total={total} find={find} onPick={pick} />
      </div>
      <div className="row">
        <Chip pressed={!status} count={count} onClick={() => filter({ status: undefined, group: undefined })}>
          All
        </Chip>
        {filters.map((name) => {
          const matching = counts?.[name === "has_failure" ? "hasFailure" : name] ?? 0;
          const telling = matching > (name === "has_failure" ? (counts?.failed ?? 0) : 0);
          if (!telling && name !== status) return null;
          const { Icon, tone, label } = name === "has_failure" ? withFailure : statuses[name];
          return (
            <Chip
              key={name}
              pressed={name === status}
              count={matching}
              onClick={() => filter({ status: name, group: undefined })}
            >
              <Icon className="status-icon" data-tone={tone} /> {label}
            </Chip>
          );
        })}
        {total > count && <span className="muted small">{formatCount(total - count)} not started</span>}
      </div>
      <div className="picker-body">
        {counts?.failed ? (
          <FailureGroups segment={segment} onChange={(group) => filter({ group, status: "failed" })} />
        ) : null}
        <div className="picker-main">
          <Earlier from={from} onChange={(from) => filter({ from })} />
          <PagedList
            name="Items"
            filter={query}
            firstCursor={String(from - 1)}
            fetchPage={(cursor, signal) =>
              api.get("/executions/{id}/items", { path: { id }, query: { ...query, cursor, limit: pageSize }, signal })
            }
            isChosen={isChosen}
            onPick={pick}
          >
            {(item) => <ItemRow item={item} sought={search.q ?? ""} />}
          </PagedList>
        </div>
      </div>
    </Dialog>
  );
}

const withFailure = { Icon: TriangleAlert, tone: "warning", label: "With a failure" };

function SearchBox({ text, onSearch }: { text: string; onSearch: (text: string) => void }) {
  const [typed, setTyped] = useState(text);
  const settle = useEffectEvent((wanted: string) => wanted !== text && onSearch(wanted));
  useEffect(() => {
    const timer = setTimeout(() => settle(typed.trim()), 250);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <input
      type="search"
      maxLength={256}
      placeholder="Search by name, value or error"
      aria-label="Search the items"
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
      onKeyDown={(event) => {
        if (event.key !== "ArrowDown") return;
        event.preventDefault();
        event.currentTarget.closest("dialog")?.querySelector<HTMLElement>(".picker-row")?.focus();
      }}
    />
  );
}

function ItemRow({ item, sought }: { item: Item; sought: string }) {
  const value = item.label && item.value !== JSON.stringify(item.label) ? item.value : undefined;
  return (
    <>
      <StatusIcon status={item.status} />
      <span className="picker-text">
        <strong>{item.label || item.value}</strong>{" "}
        {item.error && (!value || item.error.message.toLowerCase().includes(sought.toLowerCase())) ? (
          <span className="entry-error">{item.error.message}</span>
        ) : (
          value && <code className="muted">{value}</code>
        )}
      </span>
      {item.hasFailure && item.status !== "failed" && (
        <TriangleAlert className="status-icon" data-tone="warning" role="img" aria-label="Something failed in it" />
      )}
      <span className="picker-aside">
        <span>#{formatCount(item.index + 1)}</span>{" "}
        {item.passes > 1 && <span>{plural(item.passes, "pass", "passes")}</span>}
      </span>
    </>
  );
}

function FailureGroups({ segment, onChange }: { segment: string; onChange: (group?: string) => void }) {
  const { id, pace, search } = useHistory();
  const { data, error, refetch } = useQuery({
    queryKey: [...historyKey(id), "failures", segment],
    queryFn: ({ signal }) => api.get("/executions/{id}/failures", { path: { id }, query: { segment }, signal }),
    refetchInterval: pace && 3000,
  });
  return (
    <section className="failure-groups" aria-labelledby="failure-groups">
      <h3 id="failure-groups">Why they failed</h3>
      {!data && (error ? <Failed error={error} onRetry={refetch} /> : <Loading />)}
      {data?.groups.map(({ key, step, title, error, varies, reasons, count }) => (
        <button
          key={key}
          type="button"
          className="failure-group"
          aria-pressed={key === search.group}
          onClick={() => onChange(key === search.group ? undefined : key)}
        >
          <strong>{title || step || "The item's result"}</strong>{" "}
          <span className="badge" data-tone="danger">
            {formatCount(count)}
          </span>{" "}
          {reasons.map((reason) => (
            <span key={reason.message} className="failure-groups-reason">
              {formatCount(reason.count)} × <bdi>{reason.message}</bdi>{" "}
            </span>
          ))}
          {reasons.length === 0 && (
            <span className="failure-groups-reason">
              {varies && "Such as: "}
              <bdi>{error.message}</bdi>{" "}
            </span>
          )}
          {error.code !== "failed" && <code className="failure-groups-reason">{error.code}</code>}
        </button>
      ))}
      {data && data.others > 0 && <p className="muted small">And {formatCount(data.others)} for other reasons.</p>}
    </section>
  );
}
