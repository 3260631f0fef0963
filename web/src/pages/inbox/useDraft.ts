import { useState } from "react";
import { useMe } from "../../api/me";
import type { Entered, Typed } from "../../ui/fields/values";

export interface Draft {
  comment: string;
  typed: Typed;
}

/** An answer that is being written. The tab keeps it through a reload, and through signing in again. */
export function useDraft(task: string) {
  const key = `answer ${useMe().name} ${task}`;
  const [draft, setDraft] = useState((): Draft => {
    const [comment, typed] = JSON.parse(sessionStorage.getItem(key) ?? '["", []]') as [string, [string, Entered][]];
    return { comment, typed: new Map(typed) };
  });
  function change(part: Partial<Draft>) {
    const next = { ...draft, ...part };
    setDraft(next);
    sessionStorage.setItem(key, JSON.stringify([next.comment, [...next.typed]]));
  }
  return { draft, change, forget: () => sessionStorage.removeItem(key) };
}
