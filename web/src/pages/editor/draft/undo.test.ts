import { expect, test } from "vitest";
import { UndoStack } from "./undo";

test("a run of changes is one step, until a pause, another run or an undo", () => {
  const steps = new UndoStack<string>();
  steps.record("", "title", 0);
  steps.record("a", "title", 900);
  steps.record("ab", "title", 2000);
  steps.record("abc", "id", 2001);
  steps.record("abcd", undefined, 2002);
  steps.record("abcde", undefined, 2003);
  expect(["abcdef", "abcde", "abcd", "abc", "ab", ""].map((now) => steps.undo(now))).toEqual([
    "abcde",
    "abcd",
    "abc",
    "ab",
    "",
    undefined,
  ]);
  expect(steps.redo("")).toBe("ab");

  steps.record("ab", "title", 2004);
  expect(steps.canRedo).toBe(false);
  expect(steps.undo("abX")).toBe("ab");
});
