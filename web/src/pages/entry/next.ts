/** Where to go once signed in. Anyone can write a link's `next`, so it counts only if it is on this server. */
export function nextUrl(next: string | undefined, origin: string): string {
  const home = `${origin}/`;
  const url = next && URL.canParse(next, home) ? new URL(next, home).href : home;
  return url.startsWith(home) ? url : home;
}

/** Loads the page afresh, since it may be Temporal Web's, and takes a link's key out of the browser's Back. */
export function goOn(next: string | undefined): void {
  location.replace(nextUrl(next, location.origin));
}
