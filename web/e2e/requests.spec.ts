import type { Locator, Page } from "@playwright/test";
import { expect, expectAccessible, password, test, unique } from "./support";

test.use({ viewport: { width: 390, height: 844 } });

const pdf = (name: string) => ({ name, mimeType: "application/pdf", buffer: Buffer.from(name) });
const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });

async function expectToFit(page: Page) {
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
}

async function become(page: Page, name: string) {
  const headers = { "X-Requested-With": "looptrail" };
  await expect(await page.request.post("/api/v1/session", { data: { name, password }, headers })).toBeOK();
}

const trip = `
title: Trip
run_title: inner
trigger:
  type: form
  result: message
  fields:
    - {name: purpose, type: long_text, required: true, max: 200}
    - {name: manager, type: person, required: true}
    - {name: needs, type: choices, options: [Hotel, Car]}
    - {name: licence, required: true, show_if: {field: needs, is: Car}}
    - name: costs
      type: table
      required: true
      columns: [{name: what, required: true}, {name: amount, type: number, max: 500}]
    - {name: quotes, type: files}
steps:
  - {id: review, type: task, title: Approval, with: {title: Check the inner budget, assignees: "\${{ trigger.manager }}"}}
  - id: verdict
    type: conditional_split
    branches:
      - id: rejected
        when: steps.review.output.decision == "rejected"
        steps:
          - id: correct
            type: task
            title: Correction
            with:
              title: Correct your trip
              assignees: \${{ execution.started_by }}
              decisions: [resubmit]
              fields: [{name: purpose, type: long_text}, {name: quotes, type: files}]
          - {id: keep, type: set, with: {quotes: "\${{ map(steps.correct.output.values.quotes, .name) }}"}}
          - {id: again, type: loop_back, to: review, max: 2}
output: {message: "Booked with \${{ join(vars.quotes, ' and ') }}", note: inner}
`;

test("a request goes from its form to its result on a phone", { tag: "@firefox" }, async ({ page, api, signIn }) => {
  const form = await api.publish(trip);
  await api.call("PATCH", `/workflows/${form}/sharing`, { everyone: "submit" });
  const managerName = unique("Zoë");
  const manager = await signIn({ role: "participant", displayName: managerName });
  const requester = await signIn({ role: "participant" });

  await page.goto(`/forms/${form}`);
  await page.getByLabel("Purpose").fill("A fair\nin Lyon");
  await page.getByLabel("Manager").fill(managerName.replace("ë", "e"));
  await page.getByRole("option", { name: managerName }).click();
  await page.getByLabel("Car").check();
  await page.getByLabel("Licence").fill("B");
  await page.getByLabel("Car").uncheck();
  await expect(page.getByLabel("Licence")).toBeHidden();
  await page.getByLabel("Hotel").check();
  await page.getByLabel("What").fill("Train");
  await button(page, "Add a row").click();
  await page.keyboard.type("Room");
  const amount = page.getByRole("group", { name: "Row 2" }).getByLabel("Amount");
  await amount.fill("900");

  await page.route("**/uploads?name=b.pdf", (route) => route.abort(), { times: 1 });
  await page.getByLabel("Quotes").setInputFiles([pdf("a.pdf"), pdf("b.pdf"), pdf("c.pdf")]);
  await button(page, "Try b.pdf again").click();
  await expect(button(page, "Replace b.pdf")).toBeVisible();
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  await page.reload();
  await expect(page.getByLabel("Purpose")).toHaveValue("A fair\nin Lyon");
  await page.getByRole("link", { name: "My requests" }).click();
  await expect(page.getByText("You have sent no requests")).toBeVisible();
  await page.goBack();

  await button(page, "Send").click();
  await expect(amount).toBeFocused();
  await expect(amount).toHaveAccessibleDescription(/This must be at most 500\./);
  await expectToFit(page);
  await expectAccessible(page);
  await amount.fill("450.50");
  await button(page, "Send").click();
  await page.getByRole("link", { name: "Follow your request" }).click();
  await expect(page.getByText(`Approval: with ${managerName} since`)).toBeVisible();
  await expect(page.getByRole("row", { name: "Room 450.5" })).toBeVisible();
  const request = page.url();

  async function decide(decision: string, comment: string, shared: boolean) {
    await become(page, manager);
    await page.goto("/inbox");
    await page.getByRole("link", { name: "Check the inner budget" }).click();
    await page.getByLabel("Comment").fill(comment);
    await page.getByLabel("Let the requester read this").setChecked(shared);
    await button(page, decision).click();
    await expect(page.getByText("You answered")).toBeVisible();
    await become(page, requester);
    await page.goto(request);
  }
  await decide("Reject", "The second quote is old", true);
  await expect(page.getByText("The second quote is old")).toBeVisible();
  await page.getByRole("link", { name: "Open your task" }).click();
  await expect(page.getByLabel("Purpose")).toHaveValue("A fair\nin Lyon");
  await expect(page.getByText("The second quote is old")).toBeVisible();
  await expect(page.getByLabel("Let the requester read this")).toBeHidden();
  await button(page, "Remove c.pdf").click();
  const choosing = page.waitForEvent("filechooser");
  await button(page, "Replace b.pdf").click();
  await (await choosing).setFiles(pdf("new.pdf"));
  await expect(button(page, "Replace new.pdf")).toBeVisible();
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  await button(page, "Resubmit").click();
  await expect(page.getByText("You answered")).toBeVisible();

  await decide("Approve", "An inner remark", false);
  await expect(page.getByRole("region", { name: "Result" })).toContainText(/Approved\s*Booked with a.pdf and new.pdf/);
  await expect(page.getByRole("main")).not.toContainText("inner");
  await expectToFit(page);
  await page.getByRole("main").getByRole("link", { name: "My requests" }).click();
  await expect(page.getByRole("listitem")).toHaveText([/Trip: A fair in Lyon\s*Finished/]);
  await expectAccessible(page);
});

test("a stranger withdraws by the private link, and leaves no draft behind", async ({ page, api, signIn }) => {
  const form = await api.publish(`
trigger: {type: form, public: true, fields: [{name: address, type: email}]}
steps: [{id: ask, type: task, title: Hiring, with: {title: Hire, decisions: [done]}}]`);
  const address = page.getByLabel("Address");
  await page.goto(`/forms/${form}`);
  await address.fill("zoe@example");
  await button(page, "Send").click();
  await expect(address).toHaveAccessibleDescription(/must be an e-mail address/);
  await address.fill("zoe@example.com");
  await button(page, "Send").click();
  const link = (await page.locator("code").textContent()) ?? "";

  const told: string[] = [];
  page.on("request", (request) => told.push(`${request.url().split("#")[0]} ${request.headers().referer}`));
  await page.goto("about:blank");
  await page.goto(link);
  await expect(page.getByText("Hiring: with the administrators since")).toBeVisible();
  await button(page, "Withdraw").click();
  await button(page, "Withdraw the request").click();
  await expect(page.getByText("You have withdrawn it.")).toBeVisible();
  expect(told.join()).not.toContain(link.split("#")[1]);
  await page.goto(link.slice(0, -1));
  await expect(page.getByText("There is no such request")).toBeVisible();

  await page.goto(`/forms/${form}`);
  await expect(address).toHaveValue("");
  await address.fill("left@example.com");
  await page.clock.setSystemTime(Date.now() + 20 * 60_000);
  await page.reload();
  await expect(address).toHaveValue("");
  await address.fill("left@example.com");
  await signIn({ role: "participant" });
  await page.reload();
  await expect(address).toHaveValue("");
});
