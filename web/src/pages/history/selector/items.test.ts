import { expect, test } from "vitest";
import { lastBefore } from "./items";

test.each([
  [5, 4, 1],
  [600_000, 5, 22],
  [600_001, 600_000, 1],
  [4, undefined, 3],
  [0, undefined, 0],
])("before %d comes %s, within %d calls", async (index, expected, most) => {
  let calls = 0;
  const from = async (first: number) => {
    calls++;
    return [4, 5, 600_000, 600_001].map((index) => ({ index })).find((item) => item.index >= first);
  };
  expect((await lastBefore(index, from))?.index).toBe(expected);
  expect(calls).toBeLessThanOrEqual(most);
});
