import { expect, test } from "vitest";
import { step } from "../paths.test-data";
import { axisOf, barOf } from "./axis";

const at = (seconds: number) => new Date(seconds * 1000).toISOString();

test("the axis spans the chosen pass, up to now while a step is under way", () => {
  const old = step("old", { carried: true, startedAt: at(0), finishedAt: at(1) });
  const done = step("done", { startedAt: at(100), finishedAt: at(101) });
  const open = step("open", { startedAt: at(101) });
  const axis = axisOf([old, done, open], 104_000);
  expect(axis).toEqual({ start: 100_000, length: 4000 });
  expect([barOf(done, axis), barOf(open, axis)]).toEqual([
    { left: 0, width: 0.25 },
    { left: 0.25, width: 0.75 },
  ]);
});

test("steps that took no time have bars of no width", () => {
  const instant = step("instant", { startedAt: at(5), finishedAt: at(5) });
  expect(barOf(instant, axisOf([instant], 9000))).toEqual({ left: 0, width: 0 });
});
