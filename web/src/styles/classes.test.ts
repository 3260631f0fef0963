import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

// A block that opens with a nested rule only scopes that.
const definition = /^\.[\w-]+(?=,$| \{\n {2}(?!&))/gm;

// A page's styles stay loaded once it was visited, so a class that two pages define breaks whichever comes second.
test("no class is defined by two style sheets of pages", () => {
  const sheets = readdirSync("src", { recursive: true }).filter((path) => /^(?!styles).*\.css$/.test(path));
  const defined = sheets.flatMap((path) => [...new Set(readFileSync(`src/${path}`, "utf8").match(definition))]);
  expect(defined).toContain(".entry");
  expect(defined.filter((name, at) => defined.indexOf(name) !== at)).toEqual([]);
});
