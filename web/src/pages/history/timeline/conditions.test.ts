import { expect, test } from "vitest";
import { PathIndex } from "../model";
import { path, scope, step } from "../paths.test-data";
import { conditionsOf } from "./conditions";

const fault = (code: string) => ({ code, message: "" });
const verdicts = (ran, definition, scopes = []) =>
  conditionsOf(step("s", ran), { id: "s", type: "set", edges: [], ...definition }, new PathIndex(path({ scopes }))).map(
    ({ verdict }) => verdict,
  );

test.each([
  [{ status: "skipped" }, "No"],
  [{ status: "succeeded" }, "Yes"],
  [{ status: "failed", error: fault("http_status") }, "Yes"],
  [{ status: "failed", error: fault("expression") }, undefined],
])("the if of a step that is %j came out as %s", (ran, verdict) => {
  expect(verdicts(ran, { if: "x" })).toEqual([verdict]);
});

test("a Conditional Split checks no branch after the one it chooses", () => {
  const edges = ["a", "b", "c"].map((branch) => ({ from: "s", to: "", kind: "case", branch, when: "x" }));
  expect(verdicts({ output: { branch: "b" } }, { edges })).toEqual(["No", "Yes", "Not checked"]);
  expect(verdicts({ output: { branch: null } }, { edges })).toEqual(["No", "No", "No"]);
});

test("a branch that a failure held back, directly or not, was not checked", () => {
  const needs = { a: [], b: [], c: ["a"], d: ["b", "c"], e: [] };
  const branches = Object.entries(needs).map(([id, needs]) => ({ id, needs, when: "x" }));
  const scopes = Object.entries({ a: "failed", b: "skipped", c: "skipped", d: "skipped" }).map(([branch, status]) =>
    scope(`${branch}(1)`, { gateway: "s", branch, status }),
  );
  expect(verdicts({}, { branches }, scopes)).toEqual(["Yes", "No", "Not checked", "Not checked", undefined]);
});
