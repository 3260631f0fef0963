import { expect, test } from "vitest";
import { whereabouts } from "./whereabouts";

const once = { pass: 1, passes: 1 };

test.each([
  [[once], ""],
  [[{ pass: 2, passes: 3 }], " in pass 2 of 3"],
  [
    [
      { pass: 2, passes: 3 },
      { ...once, gateway: "g", index: 0, label: "a.pdf" },
    ],
    " for a.pdf, in pass 2 of 3",
  ],
  [[once, { gateway: "g", index: 999, pass: 1, passes: 4 }], " for item 1,000 on its pass 1 of 4"],
  [
    [once, { ...once, gateway: "g", index: 1, label: "A-2" }, { ...once, gateway: "s", branch: "post" }],
    " in the branch post, within A-2",
  ],
])("%j reads as '%s'", (trail, words) => {
  expect(whereabouts(trail).flat().join("")).toBe(words);
});
