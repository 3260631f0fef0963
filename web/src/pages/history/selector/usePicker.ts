import { useHistory } from "../context";
import { isWithin } from "../flows";
import type { Selector } from "../model";
import type { HistorySearch } from "../search";

const closed = { pick: undefined, side: undefined, status: undefined, group: undefined, q: undefined, from: undefined };

/** What the lists of passes and of items share. One chooses for the path, or for a side of a comparison. */
export function usePicker(selector: Selector) {
  const { index, search, amend, choose } = useHistory();
  const side = search.side === "a" || search.side === "b" ? search.side : undefined;
  const chosen = side ? search[side] : index.chosenBy(selector)?.flowID;
  return {
    /** The number, from 1, at which the list begins. */
    from: /^[1-9]\d{0,8}$/.test(search.from ?? "") ? Number(search.from) : 1,
    isChosen: (flow: string) =>
      selector.kind === "pass" ? flow === chosen : isWithin(chosen ?? "", flow.slice(0, flow.lastIndexOf("("))),
    pick: (flow: string) => (side ? amend({ ...closed, [side]: flow }) : choose(selector, flow)),
    filter: (change: HistorySearch) => amend({ from: undefined, ...change }, { replace: true }),
    close: () => amend(closed),
  };
}
