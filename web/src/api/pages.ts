import { type QueryKey, useInfiniteQuery } from "@tanstack/react-query";

interface Page {
  cursor: string;
  limit: number;
}
type FetchPage<Item> = (page: Page, signal: AbortSignal) => Promise<{ items: Item[]; next: string }>;

const pollMs = 3000;
// A search may give a short page that is not the last. So many calls try to fill it before the reader is asked.
const callsToFill = 5;

/** A list that is kept up to date, and grows a page at a time. The more calls it takes, the less often it is read. */
export function useLiveList<Item>(queryKey: QueryKey, fetchPage: FetchPage<Item>, pageSize = 50) {
  const query = useInfiniteQuery({
    queryKey,
    initialPageParam: "",
    queryFn: async ({ pageParam, signal }) => {
      const page = { items: [] as Item[], next: pageParam, calls: 0 };
      do {
        const reply = await fetchPage({ cursor: page.next, limit: pageSize - page.items.length }, signal);
        page.items.push(...reply.items);
        page.next = reply.next;
      } while (++page.calls < callsToFill && page.next && page.items.length < pageSize);
      return page;
    },
    getNextPageParam: (page) => page.next || undefined,
    refetchInterval: ({ state }) => pollMs * (state.data?.pages.reduce((sum, page) => sum + page.calls, 0) ?? 0),
  });
  return { query, items: query.data?.pages.flatMap((page) => page.items) };
}

export type LiveList<Item> = ReturnType<typeof useLiveList<Item>>;
