import { expect, test } from "vitest";
import { isJsonObject, parseJson } from "./json";

test.each([
  '{"id":9223372036854775807}',
  "[-9007199254740993,123456789012345678901234567890]",
  "[0.1000000000000000055511151231257827,1.50,1e400,-0]",
  '{"__proto__":{"a":1},"digits":"7","rawJSON":"1","toJSON":2}',
])("%s is written back as it came", (text) => {
  expect(JSON.stringify(parseJson(text))).toBe(text);
});

test("an ordinary number stays a number", () => {
  expect(parseJson("[1,-2.5,1e-7,9007199254740991]")).toEqual([1, -2.5, 1e-7, 9007199254740991]);
});

test("a long number is no object", () => {
  expect(isJsonObject(parseJson("9223372036854775807"))).toBe(false);
  expect(isJsonObject(parseJson("{}"))).toBe(true);
});
