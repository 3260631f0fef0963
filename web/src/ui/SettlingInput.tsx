import { type ComponentProps, useEffect, useEffectEvent, useRef, useState } from "react";

interface SettlingInputProps extends ComponentProps<"input"> {
  text: string;
  onSettle: (text: string) => void;
}

/** Reports its text once the typing pauses. It follows a text that changes from outside, as by Back. */
export function SettlingInput({ text, onSettle, ...input }: SettlingInputProps) {
  const [draft, setDraft] = useState(text);
  const settled = useRef(text);
  useEffect(() => {
    if (text !== settled.current) setDraft(text);
    settled.current = text;
  }, [text]);

  const settle = useEffectEvent((typed: string) => {
    if (typed === settled.current) return;
    settled.current = typed;
    onSettle(typed);
  });
  useEffect(() => {
    const timer = setTimeout(() => settle(draft), 250);
    return () => clearTimeout(timer);
  }, [draft]);
  return <input {...input} value={draft} onChange={(event) => setDraft(event.target.value)} />;
}
