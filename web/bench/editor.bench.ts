// What the editor costs the browser's main thread at 200 steps. Run it with `npx playwright test -c bench`.
import { stringify } from "yaml";
import { CanvasPage } from "../e2e/canvas.page";
import { expect, test } from "../e2e/support";

const set = (id: string) => ({ id, type: "set", title: `Step ${id}`, with: { a: `\${{ trigger.${id} }}`, b: 2 } });

/** Ten steps, with a gateway of each kind. */
function stretch(n: number) {
  const back = { id: `back${n}`, type: "loop_back", to: `a${n}`, max: 3 };
  const branches = ["c", "d"].map((id) => ({ id, steps: [set(`${id}${n}`)] }));
  return [
    set(`a${n}`),
    {
      id: `choice${n}`,
      type: "conditional_split",
      branches: [{ id: "again", when: "pass < 2", steps: [set(`b${n}`), back] }],
    },
    { id: `split${n}`, type: "split", branches },
    { id: `loop${n}`, type: "loop_over", items: "trigger.items", steps: [set(`e${n}`)] },
    set(`f${n}`),
  ];
}

test("the editor at 200 steps", async ({ page, api, signIn }) => {
  await signIn({ role: "admin" });
  const name = await api.publish(stringify({ steps: Array.from({ length: 20 }, (_, n) => stretch(n)).flat() }));
  const session = await page.context().newCDPSession(page);
  // The thread's own time leaves out what other processes take.
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async () => {
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  };
  const figures: Record<string, { "median ms": number; "worst ms": number }> = {};
  async function measure(what: string, times: number, act: (n: number) => Promise<unknown>) {
    const costs: number[] = [];
    for (let n = 0; n < times; n++) {
      const before = await busy();
      await act(n);
      costs.push(Math.round((await busy()) - before));
    }
    costs.sort((a, b) => a - b);
    figures[what] = { "median ms": costs[times >> 1], "worst ms": costs[times - 1] };
  }

  await page.goto(`/workflows/${name}/edit?step=a10`);
  const canvas = new CanvasPage(page);
  const title = page.getByRole("textbox", { name: "Step name" });
  await title.click();
  const touched = await canvas.root.evaluateHandle((root) => {
    const parts = new Set<Element | null | undefined>();
    new MutationObserver((changes) => {
      for (const { target } of changes)
        parts.add((target instanceof Element ? target : target.parentElement)?.closest("button"));
    }).observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    return parts;
  });
  await measure("type a letter of a title", 40, () => page.keyboard.press("x"));
  await expect(canvas.part(`Step a10${"x".repeat(40)}`)).toBeVisible();
  console.log(
    "Typing changed",
    await touched.evaluate((parts) => [...parts].map((part) => part?.ariaLabel ?? part?.textContent)),
  );

  await canvas.part("choice10").click();
  // The arrow passes the place between two steps.
  await measure("select a step", 10, async (n) => {
    await page.keyboard.press(n % 2 ? "ArrowDown" : "ArrowUp");
    await page.keyboard.press(n % 2 ? "ArrowDown" : "ArrowUp");
  });
  await canvas.part("Step b9").click();
  await measure("add or delete a step", 10, (n) => page.keyboard.press(n % 2 ? "Delete" : "Control+d"));
  await measure("move a step", 10, (n) => page.keyboard.press(n % 2 ? "Alt+ArrowDown" : "Alt+ArrowUp"));
  await measure("scroll", 20, (n) => page.mouse.wheel(0, n % 2 ? 200 : -200));
  console.table(figures);
});
