import { ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import type { LiveList } from "../api/pages";
import { Button } from "./Button";
import { Empty, Failed, Loading, Notice } from "./States";

/** Says that what is shown could not be refreshed. */
export function Stale({ error }: { error: Error | null }) {
  return error && <Notice tone="warning">This may be out of date. {error.message}</Notice>;
}

interface ListCardProps<Item> {
  list: LiveList<Item>;
  /** What it lists, in the plural: "tasks". */
  of: string;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}

/** A live list in each of its states, with the way to its further pages. */
export function ListCard<Item>({ list: { query, items }, of, empty, children }: ListCardProps<Item>) {
  const more = (label: string) => (
    <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      {label}
    </Button>
  );
  function content() {
    if (!items && query.error) {
      return <Failed title={`The ${of} could not be loaded`} error={query.error} onRetry={query.refetch} />;
    }
    if (!items) return <Loading label={`Loading the ${of}`} />;
    if (items.length > 0) return children(items);
    if (!query.hasNextPage) return empty;
    return (
      <Empty icon={ScanSearch} title="Nothing so far" action={more("Keep looking")}>
        There are more {of} to look through.
      </Empty>
    );
  }
  return (
    <>
      {items && <Stale error={query.error} />}
      <div className="card">{content()}</div>
      {!!items?.length && query.hasNextPage && <div className="actions">{more("Show more")}</div>}
    </>
  );
}
