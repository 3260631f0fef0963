// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the language's templates
import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { Api, unique } from "../e2e/support";
import { startGoProgram } from "../e2e/support/process";
import { test as base, click, counted, open, rows, serve, until } from "./ways";

const test = base.extend<object, { dataServers: undefined }>({
  dataServers: [
    async ({ server }, use) => {
      const servers = await startGoProgram("./internal/testkit/dataservers");
      for (const [name, body] of Object.entries(JSON.parse(await servers.printed(/ready with (.+)\n/)))) {
        await new Api(server).call("PUT", `/connections/${name}`, body);
      }
      await use(undefined);
      await servers.stop();
    },
    { scope: "worker", auto: true, timeout: 300_000 },
  ],
});

for (const kind of ["PostgreSQL", "MariaDB"]) {
  for (const count of [10, 50_000]) {
    test(`${count} rows on ${kind}`, async ({ timeRun }) => {
      const sql = (id: string, rest: string) =>
        `  - {id: ${id}, type: sql, with: {connection: ${kind.toLowerCase()}, ${rest}}}`;
      const steps = [
        sql("drop", "query: DROP TABLE IF EXISTS orders"),
        sql("make", "query: 'CREATE TABLE orders (id bigint PRIMARY KEY, text text, amount decimal(12, 2))'"),
        sql("put", `table: orders, rows: '\${{ ${rows(count)} }}'`),
        sql("get", "query: SELECT * FROM orders, max_rows: 50000"),
      ];
      const yaml = `output: \${{ steps.get.output.count }}\nsteps:\n${steps.join("\n")}`;
      await timeRun(`Insert and select ${counted(count)} rows on ${kind}`, yaml, count);
    });
  }
}

for (const kind of ["S3", "SFTP"]) {
  for (const size of [1000, 100_000_000]) {
    test(`${size} bytes on ${kind}`, async ({ api, command, timeRun }, info) => {
      const [path, folder, connection] = [info.outputPath("a.bin"), unique("data"), kind.toLowerCase()];
      await writeFile(path, randomBytes(size));
      await command("files", "upload", path, "--folder", folder);
      const [file] = (await api.call("GET", `/files?folder=/${folder}`)).items;
      const yaml = `output: \${{ steps.get.output.size }}
steps:
  - {id: put, type: storage_put, with: {connection: ${connection}, path: a.bin, file: ${file.id}}}
  - {id: get, type: storage_get, with: {connection: ${connection}, path: a.bin}}
  - {id: clear, type: storage_delete, with: {connection: ${connection}, path: a.bin}}`;
      await timeRun(`Put and get ${counted(size)} bytes on ${kind}`, yaml, size);
    });
  }
}

/** Presses a connection's button, and waits for the good news. */
async function press(page: Page, button: string, name: string) {
  await open(page, "/connections", name);
  await page.getByRole("button", { name: `${button} ${name}`, exact: true }).click();
  await page.waitForFunction(() => document.querySelector(".notice[data-tone=success]"));
}

for (const name of ["postgresql", "mariadb", "s3", "sftp", "mails-500"]) {
  test(`a test of ${name}`, ({ api, command, page, time }) =>
    time(`Test the connection ${name}`, {
      api: () => api.call("POST", `/connections/${name}/test`),
      command: () => command("connections", "test", name),
      page: () => press(page, "Test", name),
    }));
}

async function pollOf(count: number) {
  const items = JSON.stringify(Array.from({ length: count }, (_, id) => ({ id, title: `Ticket ${id}` })));
  const url = await serve((_, reply) => reply.writeHead(200, { "Content-Type": "application/json" }).end(items));
  return `type: poll, step: {type: http, with: {url: "${url}"}}, items: output.body, key: trigger.item.id`;
}

for (const [title, sizes, triggerOf] of [
  ["A poll finds N new items", [2, 1000], pollOf],
  ["A mailbox has N new mails", [2, 500], (count: number) => `type: mailbox, connection: mails-${count}`],
] as const) {
  for (const count of sizes) {
    const job = title.replace("N", counted(count));
    // From publishing, until each item's execution has made its call.
    test(job, async ({ api, command, page, time }, info) => {
      let calls = 0;
      const url = await serve((_, reply) => reply.end(String(++calls)));
      await time(job, {
        async prepare() {
          const name = unique("watch");
          const yaml = `name: ${name}
trigger: {${await triggerOf(count)}, existing: start, flood: off}
steps: [{id: tell, type: http, with: {url: "${url}"}}]`;
          await api.call("PUT", `/workflows/${name}`, yaml);
          await writeFile(info.outputPath(`${name}.yaml`), yaml);
          calls = 0;
          return name;
        },
        api: (name) => api.call("POST", `/workflows/${name}/publish`),
        command: (name) => command("publish", info.outputPath(`${name}.yaml`)),
        async page(name) {
          await page.goto(`/workflows/${name}`);
          await click(page, "Publish the draft");
        },
        finished: () => until(async () => calls >= count),
      });
    });
  }
}

test("an OAuth connection", async ({ api, command, page, time }) => {
  const provider = await serve((request, reply) => {
    const { pathname, searchParams: asked } = new URL(request.url ?? "", "http://provider");
    if (pathname === "/authorize") {
      return reply
        .writeHead(302, { Location: `${asked.get("redirect_uri")}?state=${asked.get("state")}&code=c` })
        .end();
    }
    reply.writeHead(200, { "Content-Type": "application/json" }).end('{"access_token": "a-1", "refresh_token": "r-1"}');
  });
  const name = unique("crm");
  const urls = { url: provider, authURL: `${provider}authorize`, tokenURL: `${provider}token` };
  await api.call("PUT", `/connections/${name}`, { kind: "oauth2_code", ...urls, clientID: "flows", secret: "hush" });
  await time("Connect by OAuth", {
    async api() {
      const screen = new URL((await api.call("POST", `/connections/${name}/connect`)).url);
      await api.call("POST", `/connections/${name}/callback`, { state: screen.searchParams.get("state"), code: "c" });
    },
    page: () => press(page, "Connect", name),
  });
  await time("Test an OAuth connection", {
    api: () => api.call("POST", `/connections/${name}/test`),
    command: () => command("connections", "test", name),
    page: () => press(page, "Test", name),
  });
});
