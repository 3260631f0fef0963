import { Api, expect, expectAccessible, password, test, unique } from "./support";

const echo = `steps: [{id: note, type: set, with: {n: 1}}]\noutput: \${{ string(trigger.id) }}`;
const button = (page, name) => page.getByRole("button", { name, exact: true });

test("a new server leads to a first workflow, and lists its result", async ({ page, ownServer }) => {
  const server = await ownServer();
  const api = new Api(server);
  await api.call("POST", "/people", { name: "ed", role: "editor", password });
  const headers = { "X-Requested-With": "looptrail" };
  await page.request.post(`${server.url}/api/v1/session`, { data: { name: "ed", password }, headers });
  await page.goto(server.url);
  await expect(page.getByText("Nothing has run yet")).toBeVisible();
  await page.getByRole("link", { name: "Go to the workflows" }).click();
  await expect(page.getByText("No workflows yet")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Make the first one" }).click();
  await button(page, "Start blank").click();
  await page.getByRole("dialog").getByLabel("Title").fill("Say hello");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/workflows\/say-hello\/edit/);
  await expect(page.getByText("Add a step to begin")).toBeVisible();
  await page.getByRole("navigation").getByRole("link", { name: "Workflows" }).click();

  await api.publish("title: Say hello\nsteps: [{id: greet, type: set}]", "say-hello");
  const id = (await api.ended(await api.start("say-hello"))).id;
  await expect(page.getByRole("listitem").filter({ hasText: "Say hello" })).toContainText("Published");
  const result = page.getByRole("link", { name: /^Succeeded/ });
  await expect(result).toBeVisible();
  await expectAccessible(page);
  await result.click();
  await expect(page).toHaveURL(new RegExp(`/executions/${id}`));
});

test("a form starts one execution, though its reply is lost, and keeps every digit", async ({ page, api, signIn }) => {
  const name = await api.publish(
    `trigger: {type: manual, fields: [{name: id, type: number, required: true}]}\n${echo}`,
  );
  const me = await signIn();
  await page.goto(`/workflows/${name}`);
  await button(page, "Start").click();
  await expect(button(page, "Unpublish")).toBeHidden();
  const dialog = page.getByRole("dialog");
  await button(dialog, "Start").click();
  await expect(dialog.getByRole("alert")).toHaveText("Fill this in.");
  await expectAccessible(page);

  await dialog.getByLabel("Id").fill(" 9007199254740993");
  await page.route("**/executions", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(dialog, "Start").click();
  await expect(dialog.getByRole("alert")).toContainText("cannot be reached");
  await button(dialog, "Start").dblclick();
  await page.waitForURL("**/executions/*");

  const { items } = await api.call("GET", `/executions?workflow=${name}`);
  expect(items).toHaveLength(1);
  expect(await api.ended(items[0].id)).toMatchObject({ output: "9007199254740993", startedBy: me });
});

test("a workflow without fields takes JSON", async ({ page, api, signIn }) => {
  await signIn();
  await page.goto(`/workflows/${await api.publish(echo)}`);
  await button(page, "Start").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("textbox").fill("{id: 1}");
  await button(dialog, "Start").click();
  await expect(dialog.getByRole("alert")).toContainText("cannot be read");
  await dialog.getByRole("textbox").fill('{"id": 9007199254740993}');
  await button(dialog, "Start").click();
  await page.waitForURL("**/executions/*");
  expect((await api.ended(page.url().split("/").pop())).output).toBe("9007199254740993");
});

test("an editor sees faults and versions, publishes and unpublishes", async ({ page, api, signIn }) => {
  const name = await api.publish(`title: <b>First</b>\n${echo}`, unique("edited"));
  const save = (rest) => api.call("PUT", `/workflows/${name}`, `name: ${name}\ntrigger: {type: manual}\n${rest}`);
  await save("steps: [{id: a, type: sett}]");
  await signIn({ role: "editor" });
  await page.goto(`/workflows/${name}`);
  await expect(page.getByRole("heading", { name: "<b>First</b>" })).toBeVisible();
  await expect(page.getByText(/Line 3, step a: .*sett/)).toBeVisible();
  await expect(button(page, "Publish the draft")).toBeHidden();
  await expectAccessible(page);

  await save(`title: Second\n${echo}`);
  await page.reload();
  await button(page, "Publish the draft").click();
  const versions = page.getByRole("region", { name: "Versions" }).getByRole("listitem");
  await expect(versions).toHaveText([/Version 2.*In use/, /Version 1/]);
  await page.getByRole("link", { name: "Version 1" }).click();
  await expect(page.getByRole("dialog")).toContainText("title: <b>First</b>");
  await expectAccessible(page);
  await page.goBack();

  await button(page, "Unpublish").click();
  await button(page.getByRole("dialog"), "Unpublish").click();
  await expect(button(page, "Publish again")).toBeVisible();
  await expect(button(page, "Start")).toBeHidden();
});
