import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { expect } from "@playwright/test";
import type { Server } from "./server";

/** Tests share a server, so whatever one names gets a name of its own. */
export function unique(prefix: string): string {
  return `${prefix}-${randomUUID().slice(0, 8)}`;
}

/** Sets up what a test needs through the API, as the administrator. */
export class Api {
  constructor(private readonly server: Server) {}

  /** A body that is text is sent as it is, so that a long number keeps its digits. */
  async call(method: string, path: string, body?: unknown) {
    const response = await fetch(`${this.server.url}/api/v1${path}`, {
      method,
      headers: { Authorization: `Bearer ${this.server.token}` },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    expect(response.ok, `${method} ${path} gave ${text.slice(0, 1000)}`).toBe(true);
    return text ? JSON.parse(text) : undefined;
  }

  /**
   * Publishes YAML under a new name, which it gives, and lets everyone edit it, so that only roles count.
   * The YAML needs no name, nor a trigger if that is manual.
   */
  async publish(yaml: string, name = unique("flow")): Promise<string> {
    const trigger = /^trigger:/m.test(yaml) ? "" : "trigger: {type: manual}\n";
    await this.call("PUT", `/workflows/${name}`, `name: ${name}\n${trigger}${yaml.replace(/^name:.*\n/m, "")}`);
    await this.call("POST", `/workflows/${name}/publish`);
    await this.call("PATCH", `/workflows/${name}/sharing`, { everyone: "edit" });
    return name;
  }

  async publishExample(example: string): Promise<string> {
    const yaml = await readFile(resolve(import.meta.dirname, `../../../examples/${example}.yaml`), "utf8");
    return this.publish(yaml, unique(example));
  }

  /** Gives the execution's id. */
  async start(workflow: string, trigger: unknown = {}): Promise<string> {
    return (await this.call("POST", `/workflows/${workflow}/executions`, trigger)).id;
  }

  /** Waits until an execution has ended, and gives it. */
  async ended(id: string) {
    const execution = await this.call("GET", `/executions/${id}?wait=150s`);
    expect(["succeeded", "failed", "cancelled"]).toContain(execution.status);
    return execution;
  }

  /** Publishes and runs YAML to its end, and gives the execution's id. */
  async run(yaml: string, trigger: unknown = {}): Promise<string> {
    return (await this.ended(await this.start(await this.publish(yaml), trigger))).id;
  }

  /** Waits until an execution has an open task, and gives the oldest. */
  async openTask(execution: string) {
    const open = async () => (await this.call("GET", `/tasks?execution=${execution}&status=open`)).items;
    await expect.poll(open, { intervals: [50] }).not.toHaveLength(0);
    return (await open())[0];
  }

  async answer(execution: string, answer: { decision?: string; comment?: string; values?: object }): Promise<void> {
    await this.call("POST", `/tasks/${(await this.openTask(execution)).id}/complete`, answer);
  }
}
