// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are the workflow language's
import { readdirSync, readFileSync } from "node:fs";
import { diffLines } from "diff";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { ExactNumber } from "../../../api/json";
import { insert, lineOf, move, pathAt, read, remove, renameKey, set, valueAt } from ".";
import { parse as parseAfresh } from "./tree";

const folder = new URL("../../../../../examples/", import.meta.url);
const examples = readdirSync(folder)
  .filter((name) => name.endsWith(".yaml"))
  .map((name) => [name, readFileSync(new URL(name, folder), "utf8").split(/^---\n/m)[0]]);
const review = examples.find(([name]) => name === "contract-review.yaml")[1];
const quirky = `\ufeffname: odd   # why
"title" : !!str 12
steps:
# first
- id: a
  with:
      text: |+
        kept

      folded: >-
        one
        # not a comment
      long: one
        two
      empty:
      nested:
      - - 1
        - 2
      - [
          1, # one
          {b: 2,
           c: }, # two
        ]
    # inside
-
  id: b
  steps: [ {id: c}, {id: d} ]
-   id: e
    steps:
        - {id: f}   # last`;
const drafts = [
  ["a quirky draft", quirky],
  ...examples,
  ["CRLF", review.replaceAll("\n", "\r\n")],
  ["JSON", JSON.stringify(parse(review), null, 4)],
  ["JSON on one line", JSON.stringify(parse(review))],
];

const pathsIn = (value, path = []) =>
  typeof value === "object" && value
    ? Object.entries(value).flatMap(([key, member]) => {
        const inner = [...path, Array.isArray(value) ? Number(key) : key];
        return [inner, ...pathsIn(member, inner)];
      })
    : [];
const at = (value, path) => path.reduce((value, key) => value[key], value);
const lines = (...lines: string[]) => `${lines.join("\n")}\n`;

describe.each(drafts)("in %s", (name, text) => {
  const parsed = name.startsWith("JSON") ? JSON.parse : parse;
  const whole = parsed(text);
  const paths = pathsIn(whole);
  function expectEdit(edited, path, change) {
    const expected = structuredClone(whole);
    change(at(expected, path.slice(0, -1)), path.at(-1));
    expect(parsed(edited), path.join(".")).toEqual(expected);
    expect(read(edited).value).toEqual(expected);
    if (name === "CRLF") expect(edited).not.toMatch(/[^\r]\n/);
  }

  test("any value can be set, and only its lines change", () => {
    const values = ["a: ${{ b }}", "two\nlines", { a: [1, { b: null }] }, 7, [], "x, y"];
    for (const [n, path] of paths.entries()) {
      const value = values[n % values.length];
      const edited = set(text, path, value);
      expectEdit(edited, path, (holder, key) => Object.assign(holder, { [key]: value }));
      if (typeof at(whole, path) === "object") continue;
      const changes = diffLines(text, edited);
      expect(changes.filter((change) => change.removed)).toHaveLength(1);
    }
  });

  test("any value can be removed", () => {
    for (const path of paths) {
      expectEdit(remove(text, path), path, (holder, key) =>
        Array.isArray(holder) ? holder.splice(key, 1) : delete holder[key],
      );
    }
  });

  test("a step can go anywhere, and leaves no trace when it goes again", () => {
    const step = { id: "new", type: "set", with: { a: "${{ 1 }}" } };
    for (const list of paths.filter((path) => path.at(-1) === "steps")) {
      for (let index = 0; index <= at(whole, list).length; index++) {
        const path = [...list, index];
        const edited = insert(text, path, step);
        expectEdit(edited, path, (holder, key) => holder.splice(key, 0, step));
        expect(remove(edited, path)).toBe(text);
      }
    }
  });
});

test("the tree that follows a keystroke is the one that parsing would give", () => {
  let text = review;
  for (const path of pathsIn(parse(review)).filter(
    (path, n) => n % 4 === 0 && typeof valueAt(review, path) !== "object",
  )) {
    text = set(text, path, `${valueAt(text, path)}, and: more`);
  }
  expect(read(text)).toEqual(parseAfresh(text));
});

test("a string comes back as it was set, wherever it stands", () => {
  const strings = [
    "",
    " a",
    "a ",
    "true",
    "010",
    "1e3",
    "~",
    "a #b",
    "- a",
    'it\'s "so"',
    "a\n",
    "a\n\n",
    "\na",
    "a\n b",
    "a\r\nb",
    "a\tb",
    "\u2028",
    "\x7f",
    "${{ a ? {b: 1} : 'c' }}",
    "*a",
    "---",
    "😀",
    "a\\b",
    "a\n# b",
    "<<",
  ];
  for (const text of ["a: b # c\n   # d\n\ne: f", "a: 'b'", "{a: b}", "a: |\n  b\ne: f\n", "a:\ne: f"]) {
    for (const value of strings) {
      const edited = set(text, ["a"], value);
      expect(parse(edited), edited).toEqual({ ...parse(text), a: value });
    }
  }
});

test("quotes, brackets, comments and indentation stay the author's", () => {
  const text = lines("a: 'x'  # one", 'b: "x"', "c: {d: 1}", "e:", "    f: [g] # two", "h:", "- i");
  const edits = [
    [["a"], "y"],
    [["b"], "y"],
    [["c", "z"], "${{ y }}"],
    [["e", "f", 1], "y"],
    [["e", "k"], { l: [{ m: 1 }] }],
  ];
  expect(edits.reduce((text, [path, value]) => set(text, path, value), text)).toBe(
    lines(
      "a: 'y'  # one",
      'b: "y"',
      'c: {d: 1, z: "${{ y }}"}',
      "e:",
      "    f: [g, y] # two",
      "    k:",
      "        l:",
      "        - m: 1",
      "h:",
      "- i",
    ),
  );
});

test("quotes that were needed only while typing go again", () => {
  expect(["Step", "Step ", "Step 2"].reduce((text, title) => set(text, ["a"], title), "a: b\n")).toBe("a: Step 2\n");
});

test("a whole object or list is set by its differences", () => {
  const text = lines("a:", "  # first", "  - {b: 1}", "  # second", "  - {b: 2}", "c:", "  d: 1 # kept", "  e: 2");
  expect(set(text, [], { a: [{ b: 2 }], c: { x: 1, e: 2 } })).toBe(
    lines("a:", "  # second", "  - {b: 2}", "c:", "  x: 1 # kept", "  e: 2"),
  );
  expect(renameKey(text, ["c", "d"], "e")).toBe(text);
});

test("a new key of a step goes where it is usually written", () => {
  expect(set(lines("steps:", "  - id: a", "    type: set", "    with: {}"), ["steps", 0, "title"], "A")).toBe(
    lines("steps:", "  - id: a", "    type: set", "    title: A", "    with: {}"),
  );
});

test("an empty draft can be written", () => {
  expect(insert("# mine", ["steps", 0], { id: "a" })).toBe(lines("# mine", "steps:", "  - id: a"));
  expect(insert("steps: [] # none\n", ["steps", 0], { id: "a" })).toBe(lines("steps: # none", "  - id: a"));
});

test("comments outlast a mapping that is emptied and filled again", () => {
  const text = lines("with: # one", "  # two", "  a: 1", "b: 2");
  expect(set(remove(text, ["with", "a"]), ["with", "a"], 1)).toBe(text);
});

test.each([
  ["with:\n  a: 1 # why\n  b: 2\n", ["with", "a"], "with:\n  # why\n  b: 2\n"],
  ["with:\n  a: 1 # why\n", ["with", "a"], "with: {}\n  # why\n"],
  ["id: x\nwith: # all\n  a: | # why\n    # text\n  b: '# text'\n", ["with"], "id: x\n# all\n# why\n"],
  ["id: x\r\nif: y # why\r\n", ["if"], "id: x\r\n# why\r\n"],
])("a key that is removed from %j leaves its comments", (text, path, rest) => {
  expect(remove(text, path)).toBe(rest);
});

test("a step that moves into or out of brackets keeps its comments", () => {
  expect(move("a:\n  # one\n  - id: x # two\n  - id: y\nb: [{id: z}]\n", ["a", 0], ["b", 1])).toBe(
    "a:\n  - id: y\n# one\n# two\nb: [{id: z}, {id: x}]\n",
  );
  expect(move("a:\n  - id: y\nb: [\n  {id: x}, # one\n  {id: z}\n ]\n", ["b", 0], ["a", 1])).toBe(
    "a:\n  - id: y\n  # one\n  - id: x\nb: [\n  {id: z}\n ]\n",
  );
});

test("a step moves with its comments, and back again", () => {
  const moved = move(review, ["steps", 3], ["steps", 4, "steps", 0]);
  expect(moved).toContain(
    lines(
      "    steps:",
      "      # Declining fails this step, and so the execution.",
      "      - id: sign",
      "        type: sign",
    ),
  );
  expect(move(moved, ["steps", 3, "steps", 0], ["steps", 3])).toBe(review);
  expect(move(review, ["steps", 4], ["steps", 4, "steps", 0])).toBe(review);
});

test("a step can move between any two lists, however they are written", () => {
  const places = pathsIn(parse(quirky)).filter((path) => path.at(-2) === "steps");
  for (const from of places) {
    for (const to of places.filter((to) => !from.every((key, at) => key === to[at]))) {
      const expected = parse(quirky);
      const [source, target, step] = [
        at(expected, from.slice(0, -1)),
        at(expected, to.slice(0, -1)),
        at(expected, from),
      ];
      target.splice(to.at(-1), 0, { ...step });
      source.splice(source.indexOf(step), 1);
      expect(parse(move(quirky, from, to)), `${from} to ${to}`).toEqual(expected);
    }
  }
});

test("long numbers keep their digits", () => {
  const text = "a: [12345678901234567890, 1.10]\n";
  expect(valueAt(text, ["a"])).toEqual([new ExactNumber("12345678901234567890"), new ExactNumber("1.10")]);
  expect(set(text, ["b"], valueAt(text, ["a"]))).toBe(`${text}b: [12345678901234567890, 1.10]\n`);
});

describe("with anchors", () => {
  const text = lines("steps:", "  - with: &shared {a: 1, b: 2}", "  - with: *shared", "  - with: {<<: *shared, c: 3}");
  const withs = (text) => parse(text, { merge: true }).steps.map((step) => step.with);
  const [shared, merged] = [
    { a: 1, b: 2 },
    { a: 1, b: 2, c: 3 },
  ];

  test("a change to what is borrowed stays where it is made", () => {
    expect(withs(set(text, ["steps", 1, "with", "a"], 9))).toEqual([shared, { a: 9, b: 2 }, merged]);
    expect(withs(set(text, ["steps", 2, "with", "a"], 9))).toEqual([shared, shared, { ...merged, a: 9 }]);
    expect(withs(remove(text, ["steps", 2, "with", "a"]))).toEqual([shared, shared, { b: 2, c: 3 }]);
  });

  test("aliases outlive an anchor that goes, or that moves below them", () => {
    expect(withs(remove(text, ["steps", 0]))).toEqual([shared, merged]);
    expect(withs(move(text, ["steps", 0], ["steps", 3]))).toEqual([shared, merged, shared]);
    expect(withs(move(text, ["steps", 2], ["steps", 0]))).toEqual([merged, shared, shared]);
  });
});

test("a text that is not YAML is left alone", () => {
  const text = "a: 1\nb: [\n";
  expect(read(text).error).toBeDefined();
  expect([set(text, ["a"], 2), remove(text, ["a"]), insert(text, ["c", 0], 1)]).toEqual([text, text, text]);
});

test("lines and paths lead to each other", () => {
  const path = ["steps", 2, "branches", 0, "steps", 2, "max"];
  const line = review.split("\n").findIndex((line) => line.includes("max: 3")) + 1;
  expect([lineOf(review, path), lineOf(review, [...path, "missing"]), pathAt(review, line)]).toEqual([
    line,
    line,
    path,
  ]);
  expect(pathAt(review, 1)).toEqual([]);
});
