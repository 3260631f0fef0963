// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the language's templates
import { Api, expect, unique } from "../e2e/support";
import { startSmtp } from "../e2e/support/smtp";
import { test as base, click, counted, rows, shows, until } from "./ways";

const test = base.extend<object, { smtp: Awaited<ReturnType<typeof startSmtp>> }>({
  smtp: [
    async ({ server }, use) => {
      const smtp = await startSmtp();
      await new Api(server).call("PUT", "/connections/mail", { ...smtp.connection, taskMail: true });
      await use(smtp);
      await smtp.stop();
    },
    { scope: "worker", auto: true },
  ],
});

const pdfOf = (count: number) =>
  `{id: terms, type: document, with: {name: terms.pdf, markdown: '\${{ table(${rows(count)}) }}'}}`;

for (const count of [10, 3000]) {
  test(`a signature under ${count} rows`, async ({ api, page, server, smtp, time }) => {
    const name = await api.publish(`steps:
  - ${pdfOf(count)}
  - {id: sign, type: sign, with: {outsiders: "\${{ trigger.email }}", files: "\${{ steps.terms.output }}"}}`);
    async function prepare() {
      const email = `${unique("zoe")}@example.org`;
      const id = await api.start(name, { email });
      const link = (await smtp.mail(email)).HTML.match(/href="([^"]+)"/)?.[1] ?? "";
      const headers = { "X-Link-Key": link.split("#")[1] ?? "", "X-Requested-With": "looptrail" };
      async function call(path: string, body?: object) {
        const method = body ? "POST" : "GET";
        const reply = await fetch(`${server.url}/api/v1/link${path}`, { method, headers, body: JSON.stringify(body) });
        expect(reply.status).toBe(200);
        return Buffer.from(await reply.arrayBuffer()).toString();
      }
      return { id, link, call };
    }
    async function preview({ call }: Awaited<ReturnType<typeof prepare>>) {
      const [{ id }] = JSON.parse(await call("/task")).files;
      await call(`/files/${id}/pages`);
      await call(`/files/${id}/pages/1`);
    }
    await preview(await prepare()); // loads the engine
    await time(`Open a link, and preview a PDF of ${counted(count)} rows`, {
      prepare,
      api: preview,
      async page({ link }) {
        await page.goto(link);
        await page.waitForFunction(() => document.querySelector("img[alt^=Page]")?.naturalWidth);
      },
    });
    await time(`Sign a PDF of ${counted(count)} rows by a link`, {
      prepare,
      api: ({ call }) => call("/task/complete", { decision: "signed", fullName: "Zoë Berg" }),
      async page({ link }) {
        await page.goto(link);
        await page.getByLabel("Your full name").fill("Zoë Berg");
        await click(page, "Sign");
        await shows(page, "terms (signed).pdf");
      },
      finished: ({ id }) => api.ended(id),
    });
  });
}

for (const size of [300, 4000]) {
  test(`a picture of ${size} pixels`, async ({ api, page, server, time }) => {
    const photo = await page.evaluate((size) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size * 0.75 });
      const noise = new ImageData(canvas.width, canvas.height);
      noise.data.set(noise.data.map((_, at) => (at % 4 === 3 ? 255 : 96 + 64 * Math.random())));
      canvas.getContext("2d")?.putImageData(noise, 0, 0);
      return canvas.toDataURL("image/jpeg", 0.8).split(",")[1];
    }, size);
    const name = await api.publish(`steps:
  - {id: photo, type: file_write, with: {name: a.jpg, base64: "\${{ trigger.photo }}"}}
  - {id: ask, type: task, with: {title: Check, decisions: [seen], files: "\${{ steps.photo.output }}"}}`);
    const task = await api.openTask(await api.start(name, { photo }));
    await time(`Preview a photo that is ${counted(size)} pixels wide`, {
      async api() {
        const headers = { Authorization: `Bearer ${server.token}` };
        const reply = await fetch(`${server.url}/api/v1/files/${task.files[0].id}/content`, { headers });
        expect((await reply.arrayBuffer()).byteLength).toBe(task.files[0].size);
      },
      async page() {
        await page.goto(`/inbox/${task.id}`);
        await page.waitForFunction(
          (size) => [...document.images].some((i) => i.complete && i.naturalWidth === size),
          size,
        );
      },
    });
  });
}

for (const count of [2, 200]) {
  test(`${count} outsiders`, async ({ api, command, page, smtp, time }) => {
    const name = await api.publish(`steps:
  - {id: each, type: loop_over, items: 1..${count}, concurrency: ${count}, steps: [
      {id: ask, type: task, with: {title: Confirm, decisions: [sent], outsiders: "supplier\${{ item }}@example.org"}}]}`);
    await time(`Mail links to ${count} outsiders`, {
      prepare: async () => (await smtp.all()).length,
      api: () => api.start(name),
      command: () => command("start", name),
      async page() {
        await page.goto(`/workflows/${name}`);
        await click(page, "Start", "Start");
      },
      finished: (before) => until(async () => (await smtp.all()).length >= before + count),
    });
  });
}

for (const count of [10, 5000]) {
  test(`a report of ${count} rows`, async ({ timeRun }) => {
    const yaml = `output: sent
steps: [{id: send, type: email, with: {connection: mail, to: ann@example.org, subject: Report, markdown: '\${{ table(${rows(count)}) }}'}}]`;
    await timeRun(`Mail a formatted table of ${counted(count)} rows`, yaml, "sent");
  });
}
