import { expect, test } from "vitest";
import { ExactNumber } from "../../../api/json";
import type { Path } from "../contract";
import type { FormKey, PartType } from "./catalogue";
import { converted, typedOver } from "./controls/control";
import { placeFaults } from "./faults";
import { retyped } from "./retype";

const draft = `name: w
trigger: {type: schedule, every: soon, overlap: maybe}
steps:
  - id: ask
    type: task
    with:
      approvals: many
      escalate: {after: 1d}
  - {id: get, type: http, with: {url: x, method: FETCH}}
  - id: route
    type: conditional_split
    branches:
      - id: first
        todo: Say when
        steps:
          - id: back
            type: loop_back
      - id: second
`;

test.each<[Path, number, string, Path | undefined]>([
  [["trigger"], 2, '"overlap" must be allow or skip or queue, not the text "maybe"', ["overlap"]],
  [["steps", 0], 4, 'the task has several decisions; test it in a later step\'s "if"', []],
  [["steps", 0], 4, 'the step at line 1 has the id "ask" too; rename one of them', []],
  [["steps", 0], 7, 'the outcome task needs the parameter "title"; add it.', ["with", "title"]],
  [["steps", 0], 7, '"approvals" must be a whole number from 1, not the text "many"', ["with", "approvals"]],
  [["steps", 0], 8, '"escalate" needs the key "to"; add it.', ["with", "escalate", "to"]],
  [["steps", 1], 9, '"method" must be one of GET, POST, not the text "FETCH"', ["with", "method"]],
  [["steps", 1], 9, 'url "x" is not an http or https URL', ["with", "url"]],
  [["steps", 2, "branches", 0], 13, 'only the last branch may omit "when"; give the branch "first" one', ["when"]],
  [["steps", 2, "branches", 0], 14, "to do: Say when", undefined],
  [["steps", 2, "branches", 0, "steps", 0], 16, 'a loop_back needs the key "to"; add it.', ["to"]],
  [["steps", 2], 16, 'a loop_back needs the key "to"; add it.', undefined],
  [[], 7, "some other part's fault", undefined],
])("a fault of %j on line %i, %s, belongs at %j", (part, line, message, path) => {
  expect(placeFaults(draft, [{ line, message }], part).map(({ path }) => path)).toEqual(path ? [path] : []);
});

test("what is typed is a number or a boolean only if it spells one exactly", () => {
  const typed = ["5", "5.", "007", "true", "1e5", "9007199254740993", "1.50"].map((text) => typedOver("", text));
  expect(typed).toEqual([5, "5.", "007", true, "1e5", new ExactNumber("9007199254740993"), new ExactNumber("1.50")]);
  expect(typedOver(converted(12345, "text"), "12346")).toBe("12346");
  expect([converted("a", "list"), converted([1], "object")]).toEqual([["a"], { value: [1] }]);
});

const key = (name: string, rest?: Partial<FormKey>): FormKey => ({
  name,
  title: "",
  description: "",
  kind: "text",
  ...rest,
});

function outcome(type: string, params: FormKey[], start = {}): PartType {
  const keys = [
    ...["id", "type", "title", "next", "todo"].map((name) => key(name)),
    key("with", { kind: "record", keys: params }),
  ];
  return { type, title: "", description: "", keys, start, output: {}, example: null };
}

test("a step of another type keeps what that type has too", () => {
  const step = {
    id: "a",
    type: "todo",
    title: "Check",
    todo: "Choose",
    next: "end",
    with: { assignees: ["x"], other: 1 },
  };
  const task = outcome("task", [key("title", { required: true }), key("assignees")]);
  const kept = { id: "a", title: "Check", next: "end" };
  expect(retyped(step, task)).toEqual({ ...kept, type: "task", with: { title: "Check", assignees: ["x"] } });
  expect(retyped(step, outcome("wait", [key("for")], { with: { for: "1h" } })).with).toEqual({ for: "1h" });
  expect(retyped({ ...step, type: "task" }, outcome("fail", []))).toStrictEqual({
    ...kept,
    type: "fail",
    todo: "Choose",
  });
});
