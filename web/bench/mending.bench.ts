// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the language's templates
import { expect } from "../e2e/support";
import { click, counted, open, repeat, serve, shows, test, until } from "./ways";

/** Answers with its `status`, and asks for an hour's patience. */
async function service(status: number) {
  const url = await serve((_, reply) => reply.writeHead(state.status, { "Retry-After": "3600" }).end("{}"));
  const state = { status, url };
  return state;
}

const asks = (n: number) =>
  `steps: [{id: ask, type: task, with: {title: Pay, decisions: [approved], assignees: nobody@example.com}}, {id: note, type: set, with: {n: ${n}}}]`;
const books = (url: string, keys = "") => `{id: book, type: http, ${keys} with: {url: "${url}", method: POST}}`;

for (const count of [2, 200]) {
  test(`${count} executions in bulk`, async ({ api, command, page, time }) => {
    const listed = async (query: string) => (await api.call("GET", `/executions?limit=1000&${query}`)).items.length;
    const all = (name: string, query: string) =>
      until(async () => (await listed(`workflow=${name}&${query}`)) === count);
    const bulk = (action: string, query: string, body = {}) =>
      api.call("POST", `/bulk/${action}?limit=250&${query}`, body);
    async function started(yaml: string, query: string) {
      const name = await api.publish(yaml);
      await repeat(count, () => api.start(name));
      await all(name, query);
      return name;
    }
    async function inList(query: string, ...buttons: string[]) {
      await page.goto(`/executions?${query}`);
      await click(page, ...buttons);
    }

    await time(`Move ${count} executions`, {
      async prepare() {
        return api.publish(asks(2), await started(asks(1), "status=waiting"));
      },
      api: (name) => bulk("migrate", `workflow=${name}`, { version: 2 }),
      command: (name) => command("migrate", "--workflow", name, "--version", "2"),
      page: (name) => inList(`workflow=${name}`, "Move all…", `Move ${count} executions`),
      finished: (name) => all(name, "version=2"),
    });
    await time(`Cancel ${count} executions`, {
      prepare: () => started(asks(1), "status=waiting"),
      api: (name) => bulk("cancel", `workflow=${name}`),
      command: (name) => command("cancel", "--workflow", name),
      page: (name) => inList(`workflow=${name}`, "Cancel all…", `Cancel ${count} executions`),
      finished: (name) => all(name, "status=cancelled"),
    });
    await time(`Give an output to ${count} held steps`, {
      prepare: async () => started(`steps: [${books((await service(422)).url, "on_error: hold,")}]`, "needs=held"),
      api: (name) => bulk("retry", `workflow=${name}`, { given: [{ step: "book", output: {} }] }),
      command: (name) => command("retry", "--workflow", name, "--step", "book", "--output", "{}"),
      async page(name) {
        await inList(`workflow=${name}&needs=held`, "Mend all…");
        await page.getByRole("dialog").getByLabel("Step").fill("book");
        await click(page, "Preview", `Mend ${count} executions`);
      },
      finished: (name) => all(name, "status=succeeded"),
    });
    await time(`Wake ${count} executions after an outage`, {
      async prepare() {
        const erp = await service(503);
        const name = await started(`steps: [${books(erp.url, "retry: {for: 12h},")}]`, "");
        await until(async () => (await bulk("try-now", `workflow=${name}`, { preview: true })).done.length === count);
        erp.status = 200;
        return name;
      },
      api: (name) => bulk("try-now", `workflow=${name}`),
      command: (name) => command("try-now", "--workflow", name),
      page: (name) => inList(`workflow=${name}`, "Try now…", `Wake ${count} executions`),
      finished: (name) => all(name, "status=succeeded"),
    });
    await time(`Resume with ${count} queued`, {
      async prepare() {
        const name = await api.publish(`steps: [${books((await service(200)).url)}]`);
        await api.call("POST", `/workflows/${name}/pause`);
        await repeat(count, () => api.start(name));
        return name;
      },
      api: (name) => api.call("POST", `/workflows/${name}/resume`),
      command: (name) => command("resume", name),
      async page(name) {
        await page.goto(`/workflows/${name}`);
        await click(page, "Resume");
        await shows(page, "will start");
        await click(page, "Resume");
      },
      finished: (name) => all(name, "status=succeeded"),
    });
  });
}

for (const count of [10, 1000]) {
  test(`${count} failed items`, async ({ api, command, page, time }) => {
    const execution = (id: string) => api.call("GET", `/executions/${id}`);
    async function failing(loop: string, after: string, reached: (id: string) => Promise<unknown>) {
      const erp = await service(422);
      const id = await api.start(
        await api.publish(`steps: [{id: each, type: loop_over, ${loop} steps: [${books(erp.url)}, ${after}]}]`),
      );
      await reached(id);
      erp.status = 200;
      return id;
    }
    const note = "{id: note, type: set, with: {n: 1}}";
    const tolerated = () => failing(`items: 1..${count}, tolerate: ${count},`, note, (id) => api.ended(id));
    const id = await tolerated();
    const segment = encodeURIComponent("root(1)>for_each:each");
    const failed = async (id: string) =>
      (await api.call("GET", `/executions/${id}/items?segment=${segment}&status=failed&limit=1`)).items;

    await time(`Why ${counted(count)} items failed`, {
      api: () => api.call("GET", `/executions/${id}/failures?segment=${segment}`),
      command: () => command("items", id, "each", "--why"),
      async page() {
        await page.goto(`/executions/${id}`);
        await click(page, "Show the failure", `All ${counted(count)} failed items`);
        await shows(page, `${counted(count)} ×`);
      },
    });
    await time(`Retry ${counted(count)} items while their loop runs`, {
      async prepare() {
        const erp = await service(422);
        const id = await api.start(
          await api.publish(`steps: [{id: each, type: loop_over, items: 0..${count}, concurrency: 64, steps: [
            {id: rest, type: wait, if: item == 0, with: {for: 1d}}, ${books(erp.url)}]}]`),
        );
        await until(async () => (await execution(id)).failedItems === count);
        erp.status = 200;
        return id;
      },
      api: (id) => api.call("POST", `/executions/${id}/retry`),
      command: (id) => command("retry", id),
      async page(id) {
        await open(page, `/executions/${id}`, "Retry");
        await click(page, "Retry", "Retry now");
      },
      finished: (id) => until(async () => !(await failed(id)).length),
    });
    await time(`Run ${counted(count)} tolerated items again`, {
      prepare: tolerated,
      api: (id) => api.call("POST", `/executions/${id}/retry`, { given: [{ step: "book", retry: true }] }),
      command: (id) => command("retry", id, "--step", "book"),
      async finished(id) {
        await api.ended(id);
        expect(await failed(id)).toEqual([]);
      },
    });
  });
}

for (const count of [10, 3000]) {
  test(`${count} executions that keep state`, async ({ api, command, page, time }) => {
    const name = await api.publish('steps: [{id: keep, type: state, with: {key: "order/${{ trigger.n }}", add: 1}}]');
    await repeat(count, async (n) => api.ended(await api.start(name, { n })));
    const insight = () => api.call("GET", `/workflows/${name}/insight`);
    await until(async () => (await insight()).steps[0]?.runs === count);

    await time(`Insight of ${counted(count)} executions`, {
      api: insight,
      command: () => command("insight", name),
      page: () => open(page, `/workflows/${name}`, `${counted(count)} Succeeded`),
    });
    await time(`List ${counted(count)} keys of state`, {
      api: () => api.call("GET", `/workflows/${name}/state`),
      command: () => command("state", name),
      page: () => open(page, `/workflows/${name}/state`, "order/1"),
    });
  });
}
