import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";
import type { Route } from "@playwright/test";
import { expect, expectAccessible, test, unique } from "./support";

const button = (page, name) => page.getByRole("button", { name, exact: true });
const file = (name, content) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });

async function download(page, name) {
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name, exact: true }).click(),
  ]);
  return `${saved.suggestedFilename()}: ${await text(await saved.createReadStream())}`;
}

test("files are uploaded to a folder, tagged, and given to a workflow", async ({ page, api, signIn }) => {
  const workflow = await api.publish(`
trigger: {type: manual, fields: [{name: docs, type: files}, {name: note, required: true}]}
steps: [{id: read, type: file_read, with: {file: "\${{ trigger.docs[0] }}"}}]
output: ["\${{ trigger.note }}", "\${{ steps.read.output.text }}", "\${{ map(trigger.docs, .metadata) }}"]`);
  await signIn({ role: "editor" });
  await page.goto("/files");
  await button(page, "New folder").click();
  await page.getByLabel("Name").fill(unique("Contracts"));
  await button(page, "Make the folder").click();
  await expect(page.getByText("This folder is empty")).toBeVisible();
  await page
    .locator("input[type=file]")
    .setInputFiles([file("a <b>.html", "<h1>A"), file("b.txt", "B"), file("c.txt", "C")]);
  expect(await download(page, "Download a <b>.html")).toMatch(/\.html: <h1>A$/);

  await page.getByRole("link", { name: "b.txt", exact: true }).click();
  await button(page, "Edit").click();
  await page.getByLabel("Metadata").fill('{"status": "new"}');
  await button(page, "Save").click();
  await expect(page.getByRole("dialog").locator(".facts")).toContainText("new");
  await button(page, "Close").click();

  await page.getByLabel("Select c.txt").check();
  await expectAccessible(page);
  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.getByLabel("Select all files").check();
  await button(page, "Start a workflow").click();
  await page.getByLabel("Workflow", { exact: true }).selectOption(workflow);
  await page.getByLabel("Note").fill("Urgent");
  await button(page, "Start").click();
  await page.waitForURL(/executions\/\w+/);
  const { output } = await api.ended(new URL(page.url()).pathname.split("/").pop());
  expect(output).toEqual(["Urgent", "<h1>A", [{}, { status: "new" }]]);
});

test("on a phone, a file is sent with an answer and then signed", async ({ page, api, signIn }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  const me = await signIn({ role: "participant" });
  const id = await api.start(
    await api.publish(`
steps:
  - {id: draft, type: file_write, with: {name: draft.txt, text: Draft}}
  - id: fix
    type: task
    with:
      title: Correct the contract
      assignees: ${me}
      decisions: [done]
      files: \${{ steps.draft.output }}
      fields: [{name: corrected, type: file, required: true}, {name: note}]
  - {id: sign, type: sign, with: {signer: ${me}, files: "\${{ steps.fix.output.values.corrected }}"}}
output: ["\${{ steps.fix.output.values.note }}", "\${{ steps.sign.output.files[0].sha256 }}"]`),
  );
  await page.goto(`/inbox/${(await api.openTask(id)).id}`);
  expect(await download(page, "draft.txt")).toBe("draft.txt: Draft");
  await button(page, "Done").click();
  await expect(page.getByRole("alert")).toHaveText("Choose a file.");

  // What is typed during an upload outlasts its end, and both outlast a reload.
  const held: Route[] = [];
  await page.route("**/uploads?*", (route) => held.push(route));
  await page.getByLabel("Corrected").setInputFiles(file("final.txt", "Final"));
  await page.getByLabel("Note").fill("Clause 7");
  await expect(page.getByRole("alert")).toHaveText("Wait until the upload has finished.");
  await expect.poll(() => held.length).toBe(1);
  await held[0].continue();
  await expect(page.getByRole("progressbar")).toBeHidden();
  await page.reload();
  await button(page, "Done").click();
  expect(await download(page, "final.txt")).toBe("final.txt: Final");

  await page.goto(`/inbox/${(await api.openTask(id)).id}`);
  const sha256 = createHash("sha256").update("Final").digest("hex");
  await expect(page.getByRole("region", { name: "Files to sign" })).toContainText(sha256);
  await expect(page.getByText("It is not a qualified electronic signature")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Sign").click();
  expect((await api.ended(id)).output).toEqual(["Clause 7", sha256]);
});

test("an upload to a workflow's folder stays with that workflow", async ({ page, api, signIn }) => {
  const folder = unique("payroll");
  const workflow = await api.publish(
    `steps: [{id: w, type: file_write, with: {folder: ${folder}, name: pay.txt, text: wages}}]`,
  );
  await api.ended(await api.start(workflow));
  await signIn();
  await page.goto("/files");
  const header = page.locator(".page-header");
  await expect(header).toContainText("open to every operator");
  await page.getByRole("link", { name: folder }).click();
  await expect(header).toContainText(`open only to those who can view ${workflow}`);
  await page.locator("input[type=file]").setInputFiles(file("fix.txt", "more"));
  await page.getByRole("link", { name: "fix.txt", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText(`Those who can view ${workflow}`);

  await api.call("PATCH", `/workflows/${workflow}/sharing`, { everyone: "view" });
  await page.goto(`/files?folder=/${folder}`);
  await expect(header).toContainText(`Only those who can run ${workflow}`);
  await expect(button(page, "Upload")).toBeHidden();
});
