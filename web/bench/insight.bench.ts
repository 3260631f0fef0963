import { counted, open, repeat, test, until } from "./ways";

const count = Number(process.env.EXECUTIONS ?? 1000);

test(`a click opens the Insight of ${count} executions`, async ({ api, page, signIn }) => {
  test.setTimeout(3_600_000);
  const name = await api.publish(`steps:
  - {id: read, type: set, with: {n: 0}}
  - {id: check, type: set, with: {n: "\${{ vars.n + 1 }}"}}
  - {id: again, type: loop_back, if: vars.n <= trigger.n % 3, to: check, max: 5}
  - {id: price, type: set, with: {p: '\${{ trigger.n % 50 == 0 ? int("x" + string(trigger.n)) : 1 }}'}}
  - {id: book, type: set, with: {b: 1}}`);
  await repeat(count, async (n) => api.ended(await api.start(name, { n })));
  await until(async () => (await api.call("GET", `/workflows/${name}/insight`)).steps[0]?.runs === count);
  await signIn({ role: "admin" });

  const times = [];
  for (let round = 0; round < 9; round++) {
    await open(page, "/workflows", name);
    await page.waitForTimeout(700); // as a person reads the list
    const took = await page.evaluate(async (name) => {
      const began = performance.now();
      document.querySelector<HTMLElement>(`a[href="/workflows/${name}"]`)?.click();
      const drawn = () => document.querySelector(".insight-card")?.checkVisibility({ visibilityProperty: true });
      while (!drawn()) await new Promise(requestAnimationFrame);
      return performance.now() - began;
    }, name);
    times.push(Math.round(took));
  }
  const [first] = times;
  times.sort((a, b) => a - b);
  console.log(
    `Insight of ${counted(count)} executions: ${first} ms with an empty cache, and ${times[4]} ms in the median`,
  );
});
