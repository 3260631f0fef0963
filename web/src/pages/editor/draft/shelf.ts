import type { Shelf } from "./autosave";

/**
 * A shelf in the browser's storage, with a slot for each tab's unsaved text. A tab overwrites or clears a slot only
 * while that holds what the tab itself has put there or taken from it.
 */
export function browserShelf(name: string): Shelf {
  const prefix = `${name} `;
  const found = Object.entries<string>(localStorage).filter(([key]) => key.startsWith(prefix));
  // A tab that has been reloaded gets its own text first.
  const last = sessionStorage.getItem(name);
  let untaken = found.toSorted(([a], [b]) => Number(b === last) - Number(a === last));
  let own: Slot | undefined;
  const ownKey = () => (own && isIntact(own) ? own[0] : undefined);
  return {
    take() {
      [own, ...untaken] = untaken.filter(isIntact);
      return own && JSON.parse(own[1]);
    },
    hasMore: () => untaken.some(isIntact),
    put({ text, base: { draft, revision }, sent }) {
      const key = ownKey() ?? prefix + Math.random().toString(36).slice(2);
      const value = JSON.stringify({ text, base: { draft, revision }, sent });
      if (!remember(key, value)) return false;
      own = [key, value];
      remember(name, key, sessionStorage);
      return true;
    },
    clear() {
      const key = ownKey();
      if (key) localStorage.removeItem(key);
      own = undefined;
    },
  };
}

type Slot = [key: string, value: string];

const isIntact = ([key, value]: Slot) => localStorage.getItem(key) === value;

/** Gives false if the browser's storage is full. */
export function remember(key: string, value: string, storage = localStorage): boolean {
  try {
    storage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}
