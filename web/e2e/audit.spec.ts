import { text } from "node:stream/consumers";
import { expect, expectAccessible, test } from "./support";

test("a deletion is confirmed first, and is then in the audit log and its export", async ({ page, api, signIn }) => {
  const me = await signIn({ role: "admin" });
  const name = await api.publish("steps: [{id: a, type: set, with: {x: 1}}]");
  const { id } = await api.ended(await api.start(name));

  await page.goto(`/executions/${id}`);
  await page.getByRole("button", { name: "Delete" }).click();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  await api.ended(id);
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Delete for good" }).click();
  await expect(page).toHaveURL(/\/executions$/);
  expect((await api.call("GET", `/executions?workflow=${name}`)).items).toEqual([]);

  await page.goto("/audit");
  await page.getByLabel("About").fill(name);
  const rows = page.locator("tbody tr");
  await expect(rows).toHaveText([
    new RegExp(`${me}.*Execution deleted ${id}`),
    /Workflow shared.*everyone: edit/,
    /Workflow published.*version: 1/,
  ]);
  await expectAccessible(page);
  await page.getByLabel("Action").selectOption("Execution deleted");
  await expect(rows).toHaveCount(1);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  const lines = (await text(await (await download).createReadStream())).trim().split("\r\n");
  expect(lines).toHaveLength(2);
  expect(lines[1]).toContain(`,${me},browser,127.0.0.1,execution.deleted,${id},`);
});
