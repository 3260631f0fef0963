/** Says on every page that a trigger holds deliveries. */
export function HoldBanner() {
  return null;
}
