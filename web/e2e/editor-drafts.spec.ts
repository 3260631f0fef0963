import { editorPage } from "./editor.page";
import { expect, expectAccessible, password, test, unique } from "./support";

const source = (name: string, title = "Greeting", word = "Hello") => `name: ${name}
title: ${title}
trigger: {type: manual}

# The only step.
steps:
  - id: greet
    type: set
    with:
      word: ${word}
output: \${{ vars.word }}
`;

/** Signs an editor in, and has them save a draft. */
async function ownDraft({ page, api, signIn }) {
  const person = await signIn({ role: "editor" });
  const name = unique("draft");
  const headers = { "X-Requested-With": "looptrail" };
  await expect(await page.request.put(`/api/v1/workflows/${name}`, { data: source(name), headers })).toBeOK();
  return {
    person,
    name,
    stored: async () => (await api.call("GET", `/workflows/${name}`)).draft,
    saveAsOther: (title?: string, word?: string) => api.call("PUT", `/workflows/${name}`, source(name, title, word)),
  };
}

test("the editor loads when opened; edits are checked, undone, saved, published and run", async ({
  page,
  api,
  signIn,
}) => {
  const { name, stored } = await ownDraft({ page, api, signIn });
  const { yaml, faults, button, inDialog, append } = editorPage(page);
  const scripts: Promise<string>[] = [];
  page.on("response", (reply) => reply.url().endsWith(".js") && scripts.push(reply.text()));
  // Words of CodeMirror's, of the YAML parser's, and of the page's own.
  const marks = ["cm-scroller", "BAD_INDENT", "Which draft should be kept?"];
  const loaded = async () => {
    const code = (await Promise.all(scripts)).join();
    return marks.filter((mark) => code.includes(mark));
  };
  await page.goto(`/workflows/${name}`);
  await expect(page.getByText("It has not run yet")).toBeVisible();
  expect(await loaded()).toEqual([]);
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(faults).toHaveText("No faults");
  expect(await loaded()).toEqual(marks);

  await page.getByRole("textbox", { name: "Title", exact: true }).fill("Welcome");
  await button("YAML").click();
  await append("type: set", "t");
  await expect(faults).toContainText(/1 fault to mend.*greet: .*sett.*Line 8/);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("type: sett");
  await button("Publish").click();
  await expect(page.getByRole("alert")).toContainText("cannot be published");
  await expectAccessible(page);
  await button("Diagram").click();
  await faults.getByRole("button", { name: /sett/ }).click();
  await expect(page).toHaveURL(/step=greet/);

  await button("YAML").click();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(faults).toHaveText("No faults");
  await button("Undo").click();
  await expect(yaml).toContainText("title: Greeting");
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await expect.poll(stored).toBe(source(name, "Welcome"));

  await page.keyboard.press("ControlOrMeta+f");
  await page.getByRole("textbox", { name: "Find" }).pressSequentially("Hello");
  await page.getByRole("textbox", { name: "Replace" }).pressSequentially("Hello there");
  await button("replace all").click();
  await button("Publish").click();
  await expect(page.getByText("Version 1 is published.")).toBeVisible();
  await button("Run").click();
  await inDialog("Start").click();
  await page.waitForURL("**/executions/*");
  expect((await api.ended(new URL(page.url()).pathname.split("/").pop())).output).toBe("Hello there");
});

test("someone else's newer draft is neither saved over nor published unseen", async ({ page, api, signIn }) => {
  const { name, stored, saveAsOther } = await ownDraft({ page, api, signIn });
  const { yaml, dialog, button, inDialog, append } = editorPage(page);
  await page.goto(`/workflows/${name}/edit?tab=yaml`);
  await expect(yaml).toBeVisible();
  // Their save lands just as the publish leaves.
  await page.route("**/publish", (route) => saveAsOther("Unseen").then(() => route.continue()), { times: 1 });
  await button("Publish").click();
  await expect(yaml).toContainText("title: Unseen");
  await expect(page.getByRole("alert")).toContainText("Nothing was published");
  expect((await api.call("GET", `/workflows/${name}`)).version).toBe(0);

  const overtaken = (title: string, word?: string) =>
    page.route(`**/api/v1/workflows/${name}`, async (route) => {
      if (route.request().method() === "PUT") await saveAsOther(title, word);
      await route.continue();
    });
  await overtaken("Theirs");
  await append("word: Hello", " from me");
  await expect(page.getByRole("alert")).toContainText("saved a newer draft");
  await page.unrouteAll({ behavior: "wait" });
  await page.reload();
  await button("Compare and choose").click();
  await expect(dialog.getByRole("insertion")).toHaveText("title: Theirs");
  await expectAccessible(page);
  expect(await stored()).toBe(source(name, "Theirs"));
  await inDialog("Keep both").click();
  await expect.poll(stored).toBe(source(name, "Theirs", "Hello from me"));

  await overtaken("Theirs", "Goodbye");
  await append("word: Hello", "!");
  await button("Compare and choose").click();
  await page.unrouteAll({ behavior: "wait" });
  await expect(inDialog("Keep both")).toBeHidden();
  await inDialog("Keep only theirs").click();
  await expect(yaml).toContainText("word: Goodbye");
  await button("Undo").click();
  await expect.poll(stored).toBe(source(name, "Theirs", "Hello from me!"));
});

test("unsaved text outlasts a lost reply, a reload and the end of the session", async ({
  page,
  context,
  api,
  signIn,
}) => {
  const { person, name, stored } = await ownDraft({ page, api, signIn });
  const { yaml, saved, append } = editorPage(page);
  await page.goto(`/workflows/${name}/edit?tab=yaml`);
  await page.route(`**/api/v1/workflows/${name}`, (route) =>
    route.request().method() === "PUT" ? route.fetch().then(() => route.abort()) : route.continue(),
  );
  await append("word: Hello", " 1");
  await expect(page.getByText("The server cannot be reached.")).toBeVisible();
  await append("word: Hello", " 2");
  await page.unrouteAll({ behavior: "wait" });
  await page.reload();
  await expect(saved).toBeVisible();
  expect(await stored()).toBe(source(name, "Greeting", "Hello 1 2"));

  await yaml.getByText("word: Hello").click();
  await page.keyboard.press("End");
  // The session ends once the text has changed, and before anything has reached the server.
  await page.route("**/api/v1/workflows/**", (route) => route.abort());
  await page.keyboard.insertText(" 3");
  await context.clearCookies();
  await page.unrouteAll({ behavior: "wait" });
  await page.getByLabel(/name/i).fill(person);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.keyboard.press("Enter");
  await expect(saved).toBeVisible();
  expect(await stored()).toBe(source(name, "Greeting", "Hello 1 2 3"));
});

test("two tabs that close with unsaved text lose neither", async ({ page, context, api, signIn }) => {
  const { name, stored } = await ownDraft({ page, api, signIn });
  const { button, inDialog } = editorPage(page);
  const [one, two] = [await context.newPage(), await context.newPage()];
  for (const tab of [one, two]) {
    await tab.goto(`/workflows/${name}/edit?tab=yaml`);
    await expect(editorPage(tab).yaml).toBeVisible();
  }
  await context.route(`**/api/v1/workflows/${name}`, (route) => route.abort());
  await editorPage(one).append("title: Greeting", " one");
  await editorPage(two).append("word: Hello", " two");
  for (const tab of [one, two]) await expect(tab.getByText("Your changes are kept in this browser.")).toBeVisible();
  // The last save of a tab that closes may get past the route, so the server has to refuse it too.
  await api.call("PUT", `/workflows/${name}`, `${source(name)}# Theirs\n`);
  for (const tab of [one, two]) await tab.close();
  await context.unrouteAll({ behavior: "wait" });

  await page.goto(`/workflows/${name}/edit`);
  await button("Compare and choose").click();
  await inDialog("Keep both").click();
  await button("Bring them here").click();
  await button("Compare and choose").click();
  await inDialog("Keep both").click();
  await expect.poll(stored).toBe(`${source(name, "Greeting one", "Hello two")}# Theirs\n`);
  await expect.poll(() => page.evaluate(() => localStorage.length)).toBe(0);
});

test("a text that neither the server nor the browser can keep is not left unasked", async ({ page, api, signIn }) => {
  const { name } = await ownDraft({ page, api, signIn });
  const { yaml, append } = editorPage(page);
  await page.goto(`/workflows/${name}/edit?tab=yaml`);
  await expect(yaml).toBeVisible();
  await page.route(`**/api/v1/workflows/${name}`, (route) => route.abort());
  await page.evaluate(() => {
    for (let size = 1 << 23; size >= 1; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {}
    }
  });
  await append("word: Hello", " there");
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await page.getByRole("link", { name: "Back to the workflow" }).click();
  await asked;
  await expect(page.getByText("Keep this page open")).toBeVisible();
  await expect(yaml).toContainText("word: Hello there");
});

test("versions are compared and restored, on the workflow's page and in the editor", async ({ page, api, signIn }) => {
  const { name, stored, saveAsOther } = await ownDraft({ page, api, signIn });
  const { dialog, button, inDialog } = editorPage(page);
  for (const word of ["One", "Two"]) {
    await saveAsOther("Greeting", word);
    await api.call("POST", `/workflows/${name}/publish`);
  }
  await saveAsOther("Greeting", "Unpublished");
  await page.goto(`/workflows/${name}?source=1`);
  await dialog.getByLabel("Compare with").selectOption("Version 2");
  await expect(dialog.getByRole("deletion")).toHaveText("word: One");
  await expect(dialog.getByRole("insertion")).toHaveText("word: Two");
  await inDialog("Restore version 1").click();
  await expect(dialog.getByRole("insertion")).toHaveText("word: Unpublished");
  await inDialog("Replace the draft").click();
  await expect(dialog).toBeHidden();
  expect(await stored()).toBe(source(name, "Greeting", "One"));

  await page.getByRole("link", { name: "Edit" }).click();
  await button("Versions").click();
  await expect(dialog.getByRole("insertion")).toHaveText("word: One");
  await inDialog("Restore version 2").click();
  await expect(button("Run")).toBeVisible();
  await page.getByRole("link", { name: "Back to the workflow" }).click();
  await expect.poll(stored).toBe(source(name, "Greeting", "Two"));
});
