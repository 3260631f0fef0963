import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

// A page's styles stay loaded when it is left, so a clash shows only after a visit to that page.

const sheets = readdirSync("src", { recursive: true }).filter((path) => /^(?!styles).*\.css$/.test(path));
const classesIn = (paths, pattern) =>
  paths.flatMap((path) => [...new Set(readFileSync(`src/${path}`, "utf8").match(pattern))]);

test("no class is defined by two style sheets", () => {
  // A block that opens with a nested rule only scopes that.
  const defined = classesIn(sheets, /^\.[\w-]+(?=,$| \{\n {2}(?!&))/gm);
  expect(defined).toContain(".entry");
  expect(defined.filter((name, at) => defined.indexOf(name) !== at)).toEqual([]);
});

test("no other page has a rule for a class that the editor styles, but for the diagram that they share", () => {
  const own = sheets.filter((path) => path.startsWith("pages/editor/"));
  const others = sheets.filter((path) => /^pages\/(?!editor\/|history\/diagram\/)/.test(path));
  const taken = classesIn(others, /^\.[\w-]+(?= \{|,)/gm);
  expect(taken).toContain(".picker-list");
  expect(classesIn(own, /\.[a-z][\w-]*/g).filter((name) => taken.includes(name))).toEqual([]);
});
