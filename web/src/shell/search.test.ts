import { expect, test } from "vitest";
import { parseSearch, stringifySearch, textParams } from "./search";

test("a query keeps its text, whatever that looks like", () => {
  const search = { q: '007 & "true" #1+', id: "9223372036854775807", flow: ["root(1)>a:b", "root(2)"] };
  expect(parseSearch(stringifySearch(search))).toEqual(search);
});

test("what is empty is left out", () => expect(stringifySearch({ a: "", b: undefined, c: [] })).toBe(""));

test("a parameter that holds one text takes the last", () => {
  expect(textParams("a", "b")(parseSearch("?a=1&a=2&b="))).toEqual({ a: "2", b: undefined });
});
