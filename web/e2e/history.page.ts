import type { Locator, Page } from "@playwright/test";

/** The parts of the history page, found as a screen reader would. */
export function historyPage(page: Page) {
  const timeline = page.getByRole("region", { name: "Timeline" });
  const button = (within: Locator, name: string | RegExp) => within.getByRole("button", { name });
  return {
    timeline,
    diagram: page.getByRole("region", { name: "Diagram" }),
    failure: page.getByRole("region", { name: "What failed" }),
    dialog: (name: string | RegExp) => page.getByRole("dialog", { name }),
    button,
    row: (name: string | RegExp) => button(timeline, name).and(page.locator("[aria-expanded]")),
    details: (title: string) => timeline.getByRole("region", { name: `Details of ${title}` }),
    selector: (name: string) => timeline.getByRole("group", { name }),
  };
}
