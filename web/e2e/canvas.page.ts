import type { Locator, Page } from "@playwright/test";

/** The editor's diagram, as a person with a mouse works it. */
export class CanvasPage {
  readonly root: Locator;

  constructor(private readonly page: Page) {
    this.root = page.getByRole("application", { name: "Diagram of the draft" });
  }

  /** A step, the trigger or a branch, by how its name starts. */
  part(name: string): Locator {
    return this.root.getByRole("button", { name: new RegExp(`^${name.replaceAll("?", "\\?")}( |$)`) }).first();
  }

  button(name: string): Locator {
    return this.root.getByRole("button", { name, exact: true });
  }

  /** Scrolls the diagram until a part of it is in the middle, unless that is well in sight. */
  async reach(part: Locator): Promise<Locator> {
    const [pane, at] = [await middleOf(this.root), await middleOf(part)];
    if (Math.abs(at.x - pane.x) < pane.width / 2 - 30 && Math.abs(at.y - pane.y) < pane.height / 2 - 60) return part;
    await this.page.mouse.move(pane.x, pane.y);
    // The diagram moves half as far as the wheel turns.
    await this.page.mouse.wheel(2 * (at.x - pane.x), 2 * (at.y - pane.y));
    return part;
  }

  async add(kind: string, where: string): Promise<void> {
    await (await this.reach(this.button(`Add a step ${where}`))).click();
    await this.page.getByRole("dialog").getByRole("option", { name: kind, exact: true }).click();
  }

  /** What it is dropped on may appear only once the drag has begun. */
  async drag(from: Locator, to: Locator): Promise<void> {
    const start = await middleOf(from);
    await from.hover();
    await this.page.mouse.down();
    await this.page.mouse.move(start.x + 20, start.y);
    await this.root.getByText(/^Let go/).waitFor();
    await to.hover();
    await this.page.mouse.up();
  }
}

async function middleOf(locator: Locator) {
  const box = await locator.boundingBox();
  if (!box) throw new Error(`${locator} is not drawn`);
  return { ...box, x: box.x + box.width / 2, y: box.y + box.height / 2 };
}
