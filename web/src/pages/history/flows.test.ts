import { expect, test } from "vitest";
import { flowsFor, innerItems, isWithin } from "./flows";
import { path, scope, selector } from "./paths.test-data";

const item = (pass: number, loop: string, index: number, inner = 1) =>
  `root(${pass})>for_each:${loop}>iteration_${index}(${inner})`;

test("a flow is within its own segment, and not one whose name it merely begins with", () => {
  expect(isWithin(item(1, "a", 1), "root(1)>for_each:a>iteration_1")).toBe(true);
  expect(isWithin(item(1, "a", 10), "root(1)>for_each:a>iteration_1")).toBe(false);
  expect(isWithin(item(1, "ab", 1), "root(1)>for_each:a")).toBe(false);
});

test("only the items inside the compared scope are named", () => {
  const flow = `${item(1, "a", 4)}>for_each:b>iteration_7(2)>parallel_gateway:s>iteration_9(1)`;
  expect([0, 1, 2, 3].map((levels) => innerItems(flow, levels))).toEqual([[], [], [7], [4, 7]]);
});

const twoLoops = path({
  scopes: [scope("root(2)"), scope(item(2, "a", 3, 2)), scope(item(2, "b", 1))],
  selectors: [selector("pass", "root")],
});

test("a flow that an inner one implies is left out", () => {
  expect(flowsFor(twoLoops)).toEqual([item(2, "a", 3, 2), item(2, "b", 1)]);
  expect(flowsFor(path({}))).toEqual(["root(1)"]);
});

test("choosing an item keeps the other loop's", () => {
  expect(flowsFor(twoLoops, item(2, "a", 0), "root(2)>for_each:a")).toEqual([item(2, "b", 1), item(2, "a", 0)]);
});

test("choosing a pass drops what was chosen inside the old one", () => {
  expect(flowsFor(twoLoops, "root(1)", "root")).toEqual(["root(1)"]);
});

test("choosing an item of a carried loop stays in the later pass", () => {
  const carried = path({ scopes: [scope("root(3)"), scope(item(1, "a", 2))] });
  expect(flowsFor(carried, item(1, "a", 0), "root(1)>for_each:a")).toEqual([item(1, "a", 0), "root(3)"]);
});

test("a branch is named only if it has passes, or is asked for", () => {
  const branch = (name: string, pass: number) => scope(`root(1)>parallel_gateway:s>${name}(${pass})`, { branch: name });
  const [x, y] = [branch("x", 1), branch("y", 2)];
  const split = path({ scopes: [scope("root(1)"), x, y], selectors: [selector("pass", y.segment)] });
  expect(flowsFor(split)).toEqual([y.flowID]);
  expect(flowsFor(split, x.flowID)).toEqual([y.flowID, x.flowID]);
});

test("no more flows are named than the server takes, and the chosen one is among them", () => {
  const many = path({
    scopes: [scope("root(1)"), ...Array.from({ length: 150 }, (_, n) => scope(item(1, `l${n}`, 0)))],
  });
  const flows = flowsFor(many, item(1, "l0", 7), "root(1)>for_each:l0");
  expect(flows).toHaveLength(100);
  expect(flows).toContain(item(1, "l0", 7));
});
