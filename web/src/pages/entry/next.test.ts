import { expect, test } from "vitest";
import { nextUrl } from "./next";

const origin = "https://flows.test";

test("a page of this server is kept, with its query", () => {
  expect(nextUrl("/executions/a?flow=root(2)", origin)).toBe(`${origin}/executions/a?flow=root(2)`);
  expect(nextUrl("/.//other.test", origin)).toBe(`${origin}//other.test`);
});

test.each([
  undefined,
  "//other.test",
  "/\\other.test",
  "/\t/other.test",
  "https://flows.test.other.test/",
  "https://flows.test@other.test/",
  "javascript:alert(1)",
  "http://",
])("%j leads to the start page", (next) => {
  expect(nextUrl(next, origin)).toBe(`${origin}/`);
});
