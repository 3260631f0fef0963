import { expect, test } from "vitest";
import { passName } from "./wording";

test("a pass is named by only the scopes that repeat", () => {
  expect(passName([1, 1])).toBe("");
  expect(passName([1, 3])).toBe("Pass 3");
  const all = [
    [2, 1, 1],
    [1, 1, 2],
    [1, 1, 1],
  ];
  expect(all.map((passes) => passName(passes, all))).toEqual(["Pass 2.1", "Pass 1.2", "Pass 1.1"]);
});
