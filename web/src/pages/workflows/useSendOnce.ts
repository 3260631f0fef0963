import { useRef } from "react";

/** Gives a body its Idempotency-Key. The same again, after a double click or a lost reply, gets the same key. */
export function useSendOnce() {
  const keys = useRef(new Map<string, string>());
  return (text: string) => {
    // Over plain HTTP there is no crypto.randomUUID.
    const key = keys.current.get(text) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    keys.current.set(text, key);
    return { text, headers: { "Idempotency-Key": key } };
  };
}
