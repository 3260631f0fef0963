import { expect, test } from "vitest";
import { roundOf } from "./wording";

test("a round names only the scopes that repeat", () => {
  expect(roundOf([1, 1])).toBe("");
  expect(roundOf([1, 3])).toBe("Round 3");
  const all = [
    [2, 1, 1],
    [1, 1, 2],
    [1, 1, 1],
  ];
  expect(all.map((passes) => roundOf(passes, all))).toEqual(["Round 2.1", "Round 1.2", "Round 1.1"]);
});
