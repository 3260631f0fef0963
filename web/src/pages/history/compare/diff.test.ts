import { expect, test } from "vitest";
import { parseJson } from "../../../api/json";
import { diff, excerpt } from "./diff";

function lines(a: string, b: string, limit = 10) {
  return diff(parseJson(a), parseJson(b), limit).map(
    ({ path, a, b }) => `${path}: ${JSON.stringify(a)} ${JSON.stringify(b)}`,
  );
}

test.each([
  ['{"a":1,"b":[1,2]}', '{"b":[1,2],"a":1}', []],
  ['{"a":{"b":[1,2]}}', '{"a":{"b":[1,3,4]}}', ["a.b[1]: 2 3", "a.b[2]: undefined 4"]],
  ['{"id":9007199254740992}', '{"id":9007199254740993}', ["id: 9007199254740992 9007199254740993"]],
  ['{"a":null,"b":"1"}', '{"b":1}', ["a: null undefined", 'b: "1" 1']],
  ["{}", '{"new":{"x":1,"y":[]}}', ["new.x: undefined 1", "new.y: undefined []"]],
  ['{"a":[]}', '{"a":{}}', ["a: [] {}"]],
  ["{}", '{"constructor":1,"a.b":2}', ["constructor: undefined 1", '["a.b"]: undefined 2']],
])("%s against %s", (a, b, expected) => expect(lines(a, b)).toEqual(expected));

test("a diff stops at its limit", () => expect(lines("[1,2,3]", "[4,5,6]", 2)).toHaveLength(2));

test.each([
  ["Review round 11 now", "Review round 12 now", ["Review round ", "11", " now"]],
  ["go 😀", "go 😁", ["go ", "😀", ""]],
  ["a b", "a b c", ["a ", "b", ""]],
  [`${"x ".repeat(50)}one`, `${"x ".repeat(50)}two`, [`…${"x ".repeat(20)}`, "one", ""]],
])("the words of %s that are not in %s", (text, other, expected) => expect(excerpt(text, other)).toEqual(expected));
