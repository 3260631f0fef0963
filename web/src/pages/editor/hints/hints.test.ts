// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are the workflow language's
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { remove, set } from "../source";
import { hintsOf } from "./hints";

const giving = (type, ...members) => ({
  type,
  output: { type: "object", members: members.map((name) => (typeof name === "string" ? { name } : name)) },
});
const catalogue = {
  triggers: [{ type: "manual", output: { type: "object" } }, giving("webhook", "body", "headers")],
  steps: [
    giving("task", { name: "decision", options: ["approved", "rejected"] }, "values", "comment", "by"),
    giving("http", "body", "status", "headers"),
    giving("conditional_split", "branch"),
    giving("split", "branches"),
    { type: "call", output: {} },
  ],
};

const examples = new URL("../../../../../examples/", import.meta.url);
const example = (file) => readFileSync(new URL(file, examples), "utf8");
const review = example("contract-review.yaml");
const said = (text) => hintsOf(text, catalogue).map(({ message }) => message);
const saidOf = (...steps) => said(JSON.stringify({ steps }));
const reading = (expression) => ({ id: "reader", type: "set", with: { it: `\${{ ${expression} }}` } });

test.each(readdirSync(examples).filter((file) => file.endsWith(".yaml")))("%s has no hint", (file) => {
  expect(said(example(file))).toEqual([]);
});

test("a deleted field is told wherever it is read", () => {
  const hints = hintsOf(remove(review, ["trigger", "fields", 0]), catalogue);
  expect(hints.map(({ step }) => step)).toEqual([undefined, "approve", "correct", "sign", "tag"]);
  expect(hints[1]).toMatchObject({
    path: ["steps", 1, "with", "title"],
    message: "the trigger has no field “customer”, so it reads as empty.",
  });
});

test("only a trigger that says what it gives is held to that", () => {
  const steps = [reading(`trigger?.["a b"] ?? trigger.body.x ?? 'trigger.y' ?? item.trigger.z`)];
  expect(said(JSON.stringify({ trigger: { type: "manual" }, steps }))).toEqual([]);
  expect(said(JSON.stringify({ trigger: { type: "webhook" }, steps }))).toEqual([expect.stringContaining("“a b”")]);
});

test("a comparison with a decision that is gone never holds", () => {
  expect(said(set(review, ["steps", 1, "with", "decisions"], ["yes", "no"]))).toEqual([
    "the decision of “Legal review” is never “rejected”, only “yes” or “no”.",
  ]);
  expect(said(set(review, ["steps", 1, "with", "decisions"], "${{ vars.documents }}"))).toEqual([]);
});

const fields = [{ name: "risk", type: "choice", options: ["low", "high"] }];
test.each([
  [{ type: "task", with: { fields } }, "values.cost", "has no field “cost”"],
  [{ type: "task", with: { fields } }, 'values.risk not in ["low", "none"]', "is never “none”"],
  [{ type: "task", with: { fields } }, 'values.risk == "lo" + "w"'],
  [{ type: "task", with: { fields: "${{ [] }}" } }, "values.cost"],
  [{ type: "set", with: { x: 1 } }, "y", "gives no “y”"],
  [{ type: "http" }, "decision", "gives no “decision”"],
  [{ type: "http" }, "file"],
  [{ type: "call" }, "decision"],
  [{ type: "split", branches: [{ id: "x" }] }, "branches.y", "has no branch “y”"],
  [{ type: "conditional_split", branches: [{ id: "x" }] }, 'branch != "y"', "is never “y”"],
])("of %j, reading %s", (step, read, hint = undefined) => {
  expect(saidOf({ id: "a", ...step }, reading(`steps.a?.output.${read}`))).toEqual(
    hint ? [expect.stringContaining(hint)] : [],
  );
});

test("a variable must be set where its reader can see it", () => {
  const [writer, reader] = [{ id: "writer", type: "set", with: { n: 1 } }, reading("vars.n")];
  const loop = (...steps) => ({ id: "each", type: "loop_over", steps });
  expect(saidOf(writer, reader)).toEqual([]);
  expect(saidOf(reader, writer)).toEqual(["no variable “n” is set before this, so it reads as empty."]);
  expect(saidOf(reader, writer, { type: "loop_back", if: "true", to: "reader" })).toEqual([]);
  expect(saidOf({ ...loop(writer), output: "${{ vars.n }}" })).toEqual([]);
  expect(saidOf(writer, loop({ ...writer, id: "add" }), reader)).toEqual([
    expect.stringContaining("stays inside “each”"),
  ]);
});

test("a choice that changes nothing, or takes a new decision for another", () => {
  const task = (...decisions) => ({ id: "a", type: "task", with: { decisions } });
  const when = 'steps.a.output.decision == "no"';
  const choice = (more) => ({ type: "conditional_split", branches: [{ id: "no", when, ...more }, { id: "yes" }] });
  expect(saidOf(task("yes", "no"), choice())).toEqual([expect.stringContaining("branches are empty")]);
  expect(saidOf(task("yes", "no"), choice({ next: "end" }))).toEqual([]);
  expect(saidOf(task("yes", "no", "later"), choice({ next: "end" }))).toEqual([
    "the branch “yes” has no condition, so it also takes “later”.",
  ]);
});

test("a Loop Back needs a way out", () => {
  const back = { type: "loop_back", to: "a" };
  expect(saidOf({ id: "a" }, back)).toEqual([expect.stringContaining("always goes back")]);
  expect(saidOf({ id: "a" }, { ...back, on_error: "continue" })).toEqual([]);
  expect(saidOf({ id: "a", on_error: "b" }, back, { id: "b" })).toEqual([]);
});
