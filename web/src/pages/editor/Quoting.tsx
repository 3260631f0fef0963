/** A text from the server, with what it puts in `backticks` as code. */
export function Quoting({ text }: { text: string }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: a piece has no identity but its place
  return text.split(/`([^`]+)`/).map((piece, at) => (at % 2 === 1 ? <code key={at}>{piece}</code> : piece));
}
