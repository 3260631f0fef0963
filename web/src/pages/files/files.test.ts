import { expect, test } from "vitest";
import { foldersDownTo, type StoredFile } from "./folders";
import { metadataChanges } from "./metadata";
import { planOf } from "./starts";

const reference = (id: string) => ({ id, name: "a.pdf", folder: "/", size: 1, type: "application/pdf", metadata: {} });
const [a, b] = [reference("a"), reference("b")];
const files: StoredFile[] = [a, b].map((file) => ({ ...file, sha256: "", createdAt: "" }));

test("files go where a workflow takes them", () => {
  const text = { name: "note", type: "text" };
  expect(planOf({ type: "form" }, [text, { name: "docs", type: "files" }], files)).toMatchObject({
    fields: [text],
    triggers: [{ docs: [a, b] }],
  });
  expect(planOf({ type: "form" }, [{ name: "doc", type: "file" }], files)?.triggers).toEqual([{ doc: a }, { doc: b }]);
  expect(planOf({ type: "manual" }, [], files)?.triggers).toEqual([{ files: [a, b] }]);
  expect(planOf({ type: "event", event: "file.uploaded" }, [], files)?.triggers[1]).toEqual({
    type: "file.uploaded",
    id: "b",
    key: "b",
    data: { ...b, by: null },
  });
  expect(planOf({ type: "form" }, [text], files)).toBeUndefined();
  expect(planOf({ type: "schedule" }, [], files)).toBeUndefined();
});

test("only the metadata that was edited is sent", () => {
  expect(metadataChanges({ a: 1, b: [2], c: 3 }, '{"b": [2], "c": 4, "d": 5}')).toEqual({ a: null, c: 4, d: 5 });
  expect(() => metadataChanges({}, "[]")).toThrow("must be an object");
});

test("a path names the folders above it", () => expect(foldersDownTo("a/b/")).toEqual(["/", "/a", "/a/b"]));
