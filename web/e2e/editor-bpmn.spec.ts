import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { editorPage } from "./editor.page";
import { expect, expectAccessible, test, unique } from "./support";

const chooser = (page) => page.getByLabel("A BPMN or YAML file");

/** A file of processes, in each of which one element stands between a start and an end. */
function diagramOf(processes: Record<string, string>) {
  const body = Object.entries(processes).map(
    ([id, element]) => `<process id="${id}" name="${id}">
      <startEvent id="${id}_start"/><${element} id="${id}_step"/><endEvent id="${id}_end"/>
      <sequenceFlow id="${id}_in" sourceRef="${id}_start" targetRef="${id}_step"/>
      <sequenceFlow id="${id}_out" sourceRef="${id}_step" targetRef="${id}_end"/>
    </process>`,
  );
  const xml = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">${body.join("")}</definitions>`;
  return { name: "shop.bpmn", mimeType: "application/xml", buffer: Buffer.from(xml) };
}

test("a diagram with a back edge is imported, filled in, run, exported and imported again", async ({
  page,
  api,
  signIn,
}) => {
  await signIn({ role: "editor" });
  const name = unique("claim");
  const { dialog, faults, button, inDialog } = editorPage(page);
  await page.goto("/new-workflow");
  await chooser(page).setInputFiles(resolve(import.meta.dirname, "testdata/expenses.bpmn"));
  await expect(dialog.getByRole("listitem")).toHaveText([/^Is it complete\? /, /^Book it: /]);
  await dialog.getByLabel("Name").fill(name);
  await inDialog("Create").click();

  await expect(faults).toContainText("2 things to fill in before publishing");
  await button("Publish").click();
  await expect(page.getByRole("alert")).toContainText("cannot be published");
  await faults.getByRole("button", { name: /^Is it complete/ }).click();
  await button("Mark as done").click();
  await expect(faults).toContainText("1 thing to fill in");
  await faults.getByRole("button", { name: /^Book it/ }).click();
  await button("Choose what it does").click();
  await inDialog("Set values").click();
  await expect(faults).toHaveText("No faults");

  await button("Publish").click();
  await button("Run").click();
  await inDialog("Start").click();
  await page.waitForURL("**/executions/*");
  const id = new URL(page.url()).pathname.split("/").pop();
  await api.answer(id, { decision: "No" });
  await api.answer(id, { decision: "Yes" });
  expect((await api.ended(id)).status).toBe("succeeded");
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText(/Pass 2 of 2.*Book it/);

  await page.goBack();
  await expect(button("YAML")).toBeVisible();
  await button("Export").click();
  const downloading = page.waitForEvent("download");
  await inDialog("Download").click();
  const download = await downloading;
  expect(download.suggestedFilename()).toBe(`${name}.bpmn`);
  const redrawn = (await readFile(await download.path(), "utf8")).replace('name="Book it"', 'name="Pay it"');
  await button("Import").click();
  await chooser(page).setInputFiles({
    name: "redrawn.bpmn",
    mimeType: "application/xml",
    buffer: Buffer.from(redrawn),
  });
  await inDialog("Replace the draft").click();
  await expect
    .poll(() => api.call("GET", `/workflows/${name}`))
    .toMatchObject({ draft: expect.stringContaining("title: Pay it"), faults: [] });
});

test("a file is refused by element, or gives a draft for each process", async ({ page, api, signIn }) => {
  await signIn({ role: "editor" });
  const { dialog, faults, inDialog } = editorPage(page);
  await page.goto("/new-workflow");
  await chooser(page).setInputFiles(diagramOf({ order: 'complexGateway name="All or nothing"' }));
  await expect(page.getByRole("alert").getByRole("listitem")).toHaveText(/^All or nothing order_step: .+/);

  await chooser(page).setInputFiles(
    diagramOf({ order: 'callActivity calledElement="pay"', pay: 'serviceTask name="Charge"' }),
  );
  const nameOf = (process: string) => dialog.getByRole("group", { name: process }).getByLabel("Name");
  const [order, pay] = [unique("order"), unique("pay")];
  await nameOf("order").fill(order);
  await nameOf("pay").fill(await api.publish("steps: [{id: a, type: set}]"));
  await inDialog("Create 2 drafts").click();
  await expect(dialog.getByRole("alert")).toContainText("already a workflow with this name");
  await expectAccessible(page);
  await nameOf("pay").fill(pay);
  await inDialog("Create 2 drafts").click();
  await dialog.getByRole("link", { name: "pay" }).click();
  await expect(faults).toContainText("Charge: ");
  expect((await api.call("GET", `/workflows/${order}`)).draft).toContain(`workflow: ${pay}`);
});
