import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "../../../api/client";
import { Autosave, isSaved, type Unsaved } from "./autosave";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** The server's rule for saving, behind a network that can lose a request or its reply. */
function world() {
  const server = { draft: "start", saves: [] as string[], loses: undefined as "request" | "reply" | undefined };
  let shelved: Unsaved | undefined;
  const stored = () => ({ draft: server.draft, revision: `of ${server.draft}`, savedBy: "ben", savedAt: "" });
  const lose = (part: typeof server.loses) => {
    if (server.loses === part) throw new ApiError(0, "lost");
  };
  async function save(text: string, over: string) {
    lose("request");
    if (text === "too long") throw new ApiError(413, "past the limit");
    if (over !== stored().revision && text !== server.draft) throw new ApiError(412, "stale");
    server.saves.push(text);
    server.draft = text;
    lose("reply");
    return stored().revision;
  }
  const shelf = {
    take: () => shelved,
    hasMore: () => false,
    put({ text, base, sent }: Unsaved) {
      shelved = { text, base, sent };
      return true;
    },
    clear() {
      shelved = undefined;
    },
  };
  function open() {
    const page = new Autosave({ read: async () => stored(), save }, shelf, stored());
    return Object.assign(page, { close: page.subscribe(() => {}) });
  }
  return { server, shelf, open };
}

const wait = () => vi.advanceTimersByTimeAsync(5000);

test("typing is saved once, at a pause", async () => {
  const { server, shelf, open } = world();
  const page = open();
  for (const text of ["a", "ab", "abc"]) page.edit(text);
  expect(shelf.take()?.text).toBe("abc");
  await wait();
  expect(server.saves).toEqual(["abc"]);
  expect(shelf.take()).toBeUndefined();
});

test.each([
  ["request", "more", false],
  ["reply", "more", false],
  ["reply", "start", false],
  ["request", "more", true],
  ["reply", "more", true],
  ["reply", "start", true],
] as const)("a lost %s is no conflict, with %j typed since (reloaded: %s)", async (loses, since, reloaded) => {
  const { server, open } = world();
  let page = open();
  server.loses = loses;
  page.edit("first");
  await wait();
  page.edit(since);
  expect(isSaved(page.state)).toBe(false);
  server.loses = undefined;
  if (reloaded) {
    page.close();
    page = open();
  }
  await wait();
  expect(server.draft).toBe(since);
  expect(page.state).toMatchObject({ text: since, theirs: undefined, error: undefined });
  expect(isSaved(page.state)).toBe(true);
});

test("a newer draft is neither replaced nor taken until the author chooses, even after a reload", async () => {
  const { server, open } = world();
  const before = open();
  server.draft = "theirs";
  before.edit("mine");
  await wait();
  before.close();
  const page = open();
  await wait();
  expect(page.state).toMatchObject({ text: "mine", base: { draft: "start" }, theirs: { draft: "theirs" } });

  server.draft = "theirs again";
  page.resolve("mine");
  await wait();
  expect(server.saves).toEqual([]);
  page.resolve("mine");
  await wait();
  expect(server.saves).toEqual(["mine"]);
});

test("with nothing unsaved, a newer draft is taken over", async () => {
  const { server, open } = world();
  const page = open();
  server.draft = "theirs";
  expect(await page.refresh()).toMatchObject({ text: "theirs", adopted: { savedBy: "ben" } });
  await wait();
  expect(server.saves).toEqual([]);
});

test("a text that is refused is kept, and does not hold up the next", async () => {
  const { server, shelf, open } = world();
  const page = open();
  page.edit("too long");
  await wait();
  expect(page.state.error?.message).toBe("past the limit");
  expect(shelf.take()?.text).toBe("too long");
  expect(vi.getTimerCount()).toBe(0);
  page.edit("short");
  await wait();
  expect(server.saves).toEqual(["short"]);
});
