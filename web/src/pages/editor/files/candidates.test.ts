import { expect, test } from "vitest";
import { candidatesIn, nameFrom, renamed } from "./candidates";

const read = (content: BlobPart, name = "My Flow.YML") => candidatesIn(new File([content], name));

test("a title suggests a name", () => {
  expect(["  Prüfung: Größe 2! ", "合同", "x".repeat(70)].map(nameFrom)).toEqual([
    "prufung-grosse-2",
    "",
    "x".repeat(64),
  ]);
});

test("each document of a file is a workflow, with its comments", async () => {
  const [first, second] = ["# One\nname: one\ntitle: |\n  ---\n", "# Two\ntitle: Two\n# End\n"];
  expect(await read(`\ufeff---\n${first}---\n---\n${second}---\n`)).toMatchObject([
    { name: "one", definition: first },
    { name: "my-flow", title: "Two", definition: second },
  ]);
});

test("a file that cannot be a definition is refused with the cause", async () => {
  await expect(read("# nothing\n")).rejects.toThrow("holds no workflow");
  await expect(read(new Uint8Array([0x61, 0x3a, 0x20, 0xe9]))).rejects.toThrow("not UTF-8");
  await expect(read("#".repeat(2 ** 20 + 1))).rejects.toThrow("1 MiB");
});

test("calls follow the workflows that are renamed with their caller", () => {
  const calling = (name: string, called: string) => `name: ${name} # kept
steps:
  - {id: a, type: call, with: {workflow: ${called}}}
  - {id: b, type: call, with: {workflow: other}}
  - {id: c, type: set, with: {workflow: pay}}
`;
  expect(renamed(calling("order", "pay"), "order-2", new Map([["pay", "pay-2"]]))).toBe(calling("order-2", "pay-2"));
});
