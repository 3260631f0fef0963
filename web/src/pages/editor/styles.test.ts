import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const pages = new URL("../", import.meta.url);
const sheets = readdirSync(pages, { recursive: true }).filter((file) => file.endsWith(".css"));
const classesIn = (files, pattern) =>
  files.flatMap((file) => readFileSync(new URL(file, pages), "utf8").match(pattern) ?? []);

// A page's styles stay when it is left, so a clash shows only after a visit to that page.
test("no other page has a rule for a class that the editor styles, but for the diagram that they share", () => {
  const own = sheets.filter((file) => file.startsWith("editor/"));
  const others = sheets.filter((file) => !own.includes(file) && !file.startsWith("history/diagram/"));
  const taken = new Set(classesIn(others, /^\.[\w-]+(?= \{|,)/gm));
  expect([...new Set(classesIn(own, /\.[a-z][\w-]*/g))].filter((name) => taken.has(name))).toEqual([]);
});
