import { expect, test } from "vitest";
import { filesIn } from "./files";

const file = (id: string) => ({ id, name: `${id}.pdf`, folder: "/", size: 1, type: "application/pdf", metadata: {} });

test("files are found at any depth, once, and other things with an id and a name are not", () => {
  const value = { rows: [{ scan: file("b") }, file("a")], main: file("a"), customer: { id: "c", name: "Acme" } };
  expect(filesIn(value)).toEqual([
    { id: "a", name: "a.pdf" },
    { id: "b", name: "b.pdf" },
  ]);
  expect(filesIn(null)).toEqual([]);
});
