import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";
import type { Page } from "@playwright/test";
import { test as base, expect } from "../e2e/support";
import { binary } from "../e2e/support/server";

type Way = "api" | "command" | "page";

interface Job<State> extends Partial<Record<Way, (state: State) => Promise<unknown>>> {
  /** Runs before each way, and is not timed. */
  prepare?(): Promise<State>;
  /** Waits until what a way has asked for has happened, which counts as its time. */
  finished?(state: State): Promise<unknown>;
}

interface Fixtures {
  /** Runs a command against the server, and gives what it printed. */
  command(...args: string[]): Promise<string>;
  /** Does a job once in each of its ways, and prints the seconds as a row of a table. */
  time<State>(name: string, job: Job<State>): Promise<void>;
  /** Times a workflow, from its start until it has given its output. A first run loads the engines, and is not timed. */
  timeRun(name: string, yaml: string, output: unknown): Promise<void>;
}

export const test = base.extend<Fixtures>({
  command: ({ server }, use) =>
    use(async (...args) => {
      const env = { ...process.env, LOOPTRAIL_SERVER: server.url, LOOPTRAIL_ADMIN_TOKEN: server.token };
      return (await promisify(execFile)(binary, args, { env, maxBuffer: 1 << 28 })).stdout;
    }),

  time: async ({ page, signIn }, use) => {
    await signIn({ role: "admin" });
    await open(page, "/account", "API tokens"); // the browser now has the app in its cache
    await use(async (name, job) => {
      const cells = [];
      for (const way of [job.api, job.command, job.page]) {
        const state = way && (await job.prepare?.());
        const began = performance.now();
        await way?.(state);
        if (way) await job.finished?.(state);
        cells.push(way ? ((performance.now() - began) / 1000).toFixed(2) : "");
        await page.goto("about:blank"); // or it would go on asking the server for news
      }
      console.log(`| ${name} | ${cells.join(" | ")} |`);
    });
  },

  timeRun: ({ api, command, page, time }, use) =>
    use(async (job, yaml, output) => {
      const name = await api.publish(yaml);
      const run = async () => expect(await api.ended(await api.start(name))).toMatchObject({ output });
      await run();
      await time(job, {
        api: run,
        command: () => command("start", name, "--wait"),
        async page() {
          await page.goto(`/executions/${await api.start(name)}`, { waitUntil: "commit" });
          // A step may say the same before the execution has ended.
          await page.waitForFunction(() => document.querySelector(".page-header")?.textContent?.includes("Succeeded"));
        },
      });
    }),
});

/** Looks at every frame, where Playwright's assertions would pause for up to a second. */
export async function shows(page: Page, text: string) {
  await page.waitForFunction((text) => document.body.textContent?.includes(text), text, {
    timeout: 120_000,
  });
}

export async function open(page: Page, path: string, text: string) {
  await page.goto(path, { waitUntil: "commit" });
  await page.waitForFunction(() => document.body);
  await shows(page, text);
}

export async function click(page: Page, ...buttons: string[]) {
  for (const name of buttons) {
    await shows(page, name);
    await page.getByRole("button", { name, exact: true }).last().click();
  }
}

export async function until(holds: () => Promise<unknown>) {
  while (!(await holds())) await new Promise((resume) => setTimeout(resume, 50));
}

/** Calls `act` for each number below `count`, 8 at once. */
export async function repeat<T>(count: number, act: (n: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  let next = 0;
  const worker = async () => {
    for (let n = next++; n < count; n = next++) results[n] = await act(n);
  };
  await Promise.all(Array.from({ length: 8 }, worker));
  return results;
}

export const counted = (count: number) => count.toLocaleString("en");

/** An expression for so many rows. */
export const rows = (count: number) => `map(1..${count}, ({id: #, text: "Hosting " + string(#), amount: # * 1.25}))`;

/** Serves on loopback for as long as the benchmarks run, and gives the URL. */
export async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}
