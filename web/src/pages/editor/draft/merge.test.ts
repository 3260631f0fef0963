import { expect, test } from "vitest";
import { merge } from "./merge";

const lines = (letters?: string) => letters && [...letters].join("\n");

test.each([
  ["changes apart", "Xbcde", "abcdY", "XbcdY"],
  ["an insertion and a removal", "aXYbcde", "abce", "aXYbce"],
  ["the same change twice", "aXcde", "aXcdY", "aXcdY"],
  ["one line changed by both", "aXcde", "aYcde", undefined],
  ["insertions at one place", "abXcde", "abYcde", undefined],
  ["a change within what the other removed", "ae", "abXde", undefined],
  ["an insertion after what the other removed", "ade", "abcXde", undefined],
])("%s", (_, mine, theirs, merged) => {
  const [base, a, b] = ["abcde", mine, theirs].map(lines) as [string, string, string];
  expect(merge(base, a, b)).toBe(lines(merged));
  expect(merge(base, b, a)).toBe(lines(merged));
});

test("line breaks of another kind are no change", () => {
  expect(merge("a\r\nb\r\nc", "X\nb\nc", "a\r\nb\r\nY")).toBe("X\nb\nY");
});
