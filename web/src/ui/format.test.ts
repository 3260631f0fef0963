import { expect, test } from "vitest";
import { formatBytes, formatDuration, formatRelative, plural } from "./format";

test.each([
  [-5, "0 ms"],
  [999.6, "1 s"],
  [2440, "2.4 s"],
  [59_600, "1 min"],
  [185_000, "3 min 5 s"],
  [3_600_000, "1 h"],
  [187_200_000, "2 d 4 h"],
])("%d ms is %s", (ms, text) => expect(formatDuration(ms)).toBe(text));

test.each([
  [1, "1 byte"],
  [8193, "8 kB"],
  [999_900, "1 MB"],
  [31_457_280, "31.5 MB"],
  [2 ** 30, "1.07 GB"],
])("%d bytes are %s", (bytes, text) => expect(formatBytes(bytes)).toBe(text));

test.each([
  ["2030-01-10T12:00:03Z", "just now"],
  ["2030-01-10T11:54:30Z", "5 minutes ago"],
  ["2030-01-12T11:59:00Z", "in 2 days"],
])("%s is %s", (time, text) => expect(formatRelative(time, Date.parse("2030-01-10T12:00:00Z"))).toBe(text));

test("counts are grouped", () => expect(plural(100_000, "pass", "passes")).toBe("100,000 passes"));
