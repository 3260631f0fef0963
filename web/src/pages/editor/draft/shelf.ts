import type { Shelf } from "./autosave";

/** A shelf in the browser's storage. Tabs share it, so each clears only what it has put or taken itself. */
export function browserShelf(key: string): Shelf {
  let own: string | null = null;
  return {
    take() {
      own = localStorage.getItem(key);
      return own === null ? undefined : JSON.parse(own);
    },
    put({ text, base: { draft, revision }, sent }) {
      const value = JSON.stringify({ text, base: { draft, revision }, sent });
      const kept = remember(key, value);
      if (kept) own = value;
      return kept;
    },
    clear() {
      if (localStorage.getItem(key) === own) localStorage.removeItem(key);
      own = null;
    },
  };
}

/** Gives false if the browser's storage is full. */
export function remember(key: string, value: string): boolean {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}
