import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";

export interface Process {
  /** Waits until the process has printed something that matches, and gives the first group, or else the match. */
  printed(pattern: RegExp): Promise<string>;
  stop(): Promise<void>;
}

/** Starts a program with a folder of its own. Neither outlives `stop`, and the program does not outlive the tests. */
export async function startProcess(
  program: string,
  args: (folder: string) => string[],
  env: NodeJS.ProcessEnv,
): Promise<Process> {
  const folder = await mkdtemp(join(tmpdir(), "looptrail-web-"));
  const child = spawn(program, args(folder), { env });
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
    await rm(folder, { recursive: true, force: true });
  }
  return { printed, stop };
}

/** Builds and starts a Go program, by its path in the repository. */
export async function startGoProgram(path: string): Promise<Process> {
  const folder = await mkdtemp(join(tmpdir(), "looptrail-program-"));
  const program = join(folder, "program");
  execFileSync("go", ["build", "-o", program, path], {
    cwd: resolve(import.meta.dirname, "../../.."),
  });
  const started = await startProcess(program, () => [], process.env);
  return { ...started, stop: () => started.stop().then(() => rm(folder, { recursive: true })) };
}
