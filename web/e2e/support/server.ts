import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";

const binary = process.env.LOOPTRAIL_BINARY ?? resolve(import.meta.dirname, "../../../looptrail");

export interface Server {
  url: string;
  token: string;
  /** Waits until the server has printed something that matches, and gives the first group, or else the match. */
  printed(pattern: RegExp): Promise<string>;
  stop(): Promise<void>;
}

/** Starts the real binary on free loopback ports, with a data folder of its own. */
export async function startServer(...flags: string[]): Promise<Server> {
  const data = await mkdtemp(join(tmpdir(), "looptrail-web-"));
  const token = randomUUID();
  const child = spawn(binary, ["serve", "--listen", "127.0.0.1:0", "--temporal-port", "0", "--data", data, ...flags], {
    env: { LOOPTRAIL_ADMIN_TOKEN: token },
  });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  }

  async function printed(pattern: RegExp) {
    await expect.poll(() => output, { timeout: 60_000, intervals: [50] }).toMatch(pattern);
    const [whole = "", group] = output.match(pattern) ?? [];
    return group ?? whole;
  }
  async function stop() {
    kill();
    process.off("exit", kill);
    await exited;
    await rm(data, { recursive: true, force: true });
  }
  return { url: await printed(/ready at (\S+)\n/), token, printed, stop };
}
