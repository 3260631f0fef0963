import { expect, expectAccessible, test } from "./support";

const titled = `
run_title: \${{ trigger.title }}
steps:
  - {id: note, type: set, with: {n: 1}}
  - {id: check, type: fail, if: trigger.fails == true, with: {message: "<b>Out of stock</b>"}}`;

test("filters and the search are in the URL, and the list is live", async ({ page, api, signIn }) => {
  const workflow = await api.publish(titled);
  const run = async (title, fails = false) => (await api.ended(await api.start(workflow, { title, fails }))).id;
  const first = await run("Order 007 <i>rush</i>");
  await run("Order 8", true);
  await signIn();
  await page.goto("/executions");
  const titles = page.getByRole("table").getByRole("link");
  await page.getByLabel("Workflow", { exact: true }).selectOption(workflow);
  await expect(titles).toHaveText(["Order 8", "Order 007 <i>rush</i>"]);
  await expect(page.getByText("<b>Out of stock</b>")).toBeVisible();
  await expectAccessible(page);

  await page.getByLabel("Search").fill("ORDER 007");
  await expect(titles).toHaveText([/007/]);
  await page.getByLabel("Search").fill(first);
  await page.waitForURL(`**q=${first}*`);
  await page.reload();
  await expect(titles).toHaveText([/007/]);
  await page.goBack();
  await expect(page.getByLabel("Search")).toBeEmpty();

  await page.getByLabel("Status").selectOption("Failed");
  await page.getByLabel("Started").selectOption("Last hour");
  await expect(titles).toHaveText(["Order 8"]);
  const { startedAt } = await api.ended(await run("Order 9", true));
  await expect(titles).toHaveText(["Order 9", "Order 8"]);

  await page.getByLabel("Started").selectOption("Choose dates");
  await page.getByLabel("Last day").fill("2001-01-01");
  await expect(page.getByText("No execution matches")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Last day").fill(startedAt.slice(0, 10));
  await expect(titles).toHaveText(["Order 9", "Order 8"]);
});

test("a long list comes a page at a time, and says when it cannot be read", async ({ page, api, signIn }) => {
  const workflow = await api.publish(titled);
  await Promise.all(Array.from({ length: 53 }, (_, n) => api.start(workflow, { title: `Order ${n}` })));
  await signIn();
  const outage = () => page.route("**/api/v1/executions?*", (route) => route.abort());
  await outage();
  await page.goto(`/executions?workflow=${workflow}`);
  await expect(page.getByRole("alert")).toContainText("The executions could not be loaded");
  await page.unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();

  const titles = page.getByRole("table").getByRole("link");
  await expect(titles).toHaveCount(50);
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(titles).toHaveCount(53);
  await expect(page.getByRole("button", { name: "Show more" })).toBeHidden();
  await outage();
  await expect(page.getByText("This may be out of date")).toBeVisible();
  await expect(titles).toHaveCount(53);
});
