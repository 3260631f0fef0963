import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { type Process, startProcess } from "./process";

export const binary = process.env.LOOPTRAIL_BINARY ?? resolve(import.meta.dirname, "../../../looptrail");

export interface Server extends Process {
  url: string;
  token: string;
}

/** Starts the real binary on free loopback ports, with a data folder of its own. */
export async function startServer(...flags: string[]): Promise<Server> {
  const token = randomUUID();
  const server = await startProcess(
    binary,
    (data) => ["serve", "--listen", "127.0.0.1:0", "--temporal-port", "0", "--data", data, ...flags],
    // Without a cache folder, it would compile the PDF engine each time that it loads one.
    { LOOPTRAIL_ADMIN_TOKEN: token, HOME: process.env.HOME, XDG_CACHE_HOME: process.env.XDG_CACHE_HOME },
  );
  return { ...server, url: await server.printed(/ready at (\S+)\n/), token };
}
