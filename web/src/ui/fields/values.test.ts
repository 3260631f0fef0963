import { expect, test } from "vitest";
import { ExactNumber } from "../../api/json";
import { inWords, readForm } from "./values";

const number = (text) => readForm([{ name: "n", type: "number" }], new Map([["n", text]]));

test.each([
  [" 9007199254740993 ", "9007199254740993"],
  ["+007", "7"],
  ["0", "0"],
  ["-.50", "-0.50"],
  ["−12.", "-12"],
  ["1E3", "1E3"],
])("%j is sent as %s", (typed, sent) => {
  expect(JSON.stringify(number(typed).values)).toBe(`{"n":${sent}}`);
});

test.each(["1,500", "1 500", "12 kg", ".", "-", "0x10", "e5"])("%j is refused", (typed) => {
  expect(number(typed).errors.get("n")).toContain("such as 1250.50");
});

test("untouched fields give their defaults, and only a required one without is missed", () => {
  const { values, errors } = readForm(
    [
      { name: "id", type: "number", required: true, default: new ExactNumber("9007199254740993") },
      { name: "__proto__", type: "checkbox", default: true },
      { name: "note", type: "text" },
      { name: "cleared", type: "text", required: true, default: "x" },
      { name: "size", type: "choice", required: true },
    ],
    new Map([["cleared", " "]]),
  );
  expect(JSON.stringify(values)).toBe('{"id":9007199254740993,"__proto__":true}');
  expect([...errors]).toEqual([["size", "Choose one."]]);
});

test("names read as words", () => {
  expect(["due_date", "dueDate", "IBAN", "_"].map(inWords)).toEqual(["Due date", "Due date", "IBAN", "_"]);
});
