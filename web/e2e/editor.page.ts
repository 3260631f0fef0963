import type { Page } from "@playwright/test";

/** The parts of the editor's page around its diagram, found as a screen reader would. */
export function editorPage(page: Page) {
  const dialog = page.getByRole("dialog");
  const yaml = page.getByRole("textbox", { name: "The draft, as YAML" });
  return {
    dialog,
    yaml,
    faults: page.getByRole("region", { name: "Faults" }),
    saved: page.getByText("Saved", { exact: true }),
    button: (name: string) => page.getByRole("button", { name, exact: true }),
    inDialog: (name: string) => dialog.getByRole("button", { name, exact: true }),
    /** Types at the end of the YAML's first line that holds some text. */
    async append(line: string, more: string) {
      await yaml.getByText(line).first().click();
      await page.keyboard.press("End");
      await page.keyboard.insertText(more);
    },
  };
}
