// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the language's templates
import { writeFile } from "node:fs/promises";
import { unique } from "../e2e/support";
import { click, counted, rows, serve, shows, test } from "./ways";

/** Pages of 100 items. */
function listOf(count: number) {
  return serve((request, reply) => {
    const first = 100 * (Number(new URL(request.url ?? "", "http://list").searchParams.get("page") ?? 1) - 1);
    const items = Array.from({ length: first < count ? 100 : 0 }, (_, n) => ({ id: first + n, name: `Customer ${n}` }));
    reply.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(items));
  });
}

/** Each workflow's output is the size that it was given. */
const jobs: Record<string, { sizes: number[]; steps(size: number): string | Promise<string> }> = {
  "Write, read and join a workbook of N rows": {
    sizes: [10, 20_000],
    steps: (size) => `
  - {id: write, type: file_write, with: {name: a.xlsx, rows: '\${{ ${rows(size)} }}'}}
  - {id: last, type: file_read, with: {file: "\${{ steps.write.output }}"}}
output: \${{ len(joinBy(steps.last.output.rows, steps.last.output.rows, "id")) }}`,
  },
  "Make and read a PDF of N rows": {
    sizes: [10, 3000],
    steps: (size) => `
  - {id: write, type: document, with: {name: a.pdf, markdown: '\${{ table(${rows(size)}) }}'}}
  - {id: last, type: file_read, with: {file: "\${{ steps.write.output }}"}}
output: \${{ len(split(steps.last.output.text, "Hosting")) - 1 }}`,
  },
  "Write, zip and unzip N files": {
    sizes: [10, 500],
    steps: (size) => `
  - {id: each, type: loop_over, items: 1..${size}, output: "\${{ steps.write.output }}", steps: [
      {id: write, type: file_write, with: {name: "\${{ item }}.txt", text: Paid}}]}
  - {id: pack, type: zip, with: {name: a.zip, files: "\${{ steps.each.output.results }}"}}
  - {id: last, type: unzip, with: {file: "\${{ steps.pack.output }}"}}
output: \${{ len(steps.last.output.files) }}`,
  },
  "A script over N rows": {
    sizes: [10, 20_000],
    steps: (size) => `
  - {id: last, type: script, with: {input: '\${{ ${rows(size)} }}', code: "return input.sort((a, b) => b.id - a.id)"}}
output: \${{ steps.last.output[0].id }}`,
  },
  "Follow pages of N items": {
    sizes: [200, 9000],
    steps: async (size) => `
  - {id: last, type: http, with: {url: "${await listOf(size)}", pages: {by: page, parameter: page, items: output.body}}}
output: \${{ len(steps.last.output.items) }}`,
  },
};

for (const [title, { sizes, steps }] of Object.entries(jobs)) {
  for (const size of sizes) {
    const job = title.replace("N", counted(size));
    test(job, async ({ timeRun }) => timeRun(job, `steps:${await steps(size)}`, size));
  }
}

for (const count of [10, 5000]) {
  test(`a connector of ${count} operations`, async ({ api, command, page, time }, info) => {
    const properties = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`member${n}`, { type: "string" }]));
    const requestBody = { content: { "application/json": { schema: { properties } } } };
    const paths = Array.from({ length: count }, (_, n) => [
      `/things${n}`,
      { post: { operationId: `add${n}`, summary: `Add thing${n}`, requestBody, responses: { 200: requestBody } } },
    ]);
    const document = JSON.stringify({ openapi: "3.0.3", info: { title: "Things" }, paths: Object.fromEntries(paths) });
    let name = "";
    const file = () => info.outputPath(`${name}.json`);

    await time(`Add a connector of ${counted(count)} operations`, {
      async prepare() {
        name = unique("things");
        await writeFile(file(), document);
      },
      api: () => api.call("PUT", `/connectors/${name}`, document),
      command: () => command("connectors", "add", name, file()),
      async page() {
        await page.goto("/connections");
        await click(page, "Add a connector");
        await page.getByRole("dialog").getByLabel("Document").setInputFiles(file());
        await click(page, "Add");
        await page.getByRole("dialog").locator("[name=url]").waitFor();
      },
    });
    const [workflow, words] = [await api.publish("steps: [{id: a, type: set, with: {n: 1}}]"), `thing${count - 1}`];
    await time(`Search ${counted(count)} operations`, {
      api: () => api.call("GET", `/connectors/${name}/operations?q=${words}`),
      command: () => command("connectors", "operations", name, words),
      async page() {
        await page.goto(`/workflows/${workflow}/edit`);
        await page
          .getByRole("button", { name: /^Add a step/ })
          .first()
          .click();
        await page.getByRole("dialog").getByRole("combobox").fill(words);
        await shows(page, `Add ${words}`);
      },
    });
  });
}
