import { gzipSync } from "node:zlib";
import { expect, expectAccessible, test } from "./support";

test("the first load of the history page is under 400 kB of gzipped script", async ({ page, api, signIn }) => {
  const id = await api.run("steps: [{id: note, title: Take a note, type: set, with: {n: 1}}]");
  await signIn();
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => {
    if (response.request().resourceType() === "script") scripts.push(response.body());
  });
  await page.goto(`/executions/${id}`, { waitUntil: "networkidle" });
  await expect(page.getByText("Take a note").first()).toBeVisible();

  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(400_000);
});

test("the browser refuses a script that is not the app's own", async ({ browser, server }) => {
  const page = await browser.newPage();
  await page.goto(`${server.url}/sign-in`);
  await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow(/Content Security Policy/);
  await page.close();
});

test("an address that is no page says so", async ({ page, signIn }) => {
  await signIn();
  await page.goto("/no/such/page");
  await expect(page.getByRole("heading", { name: "There is no such page" })).toBeVisible();
  await expectAccessible(page);
});
