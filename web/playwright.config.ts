import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();

export default defineConfig({
  testDir: "e2e",
  forbidOnly: true,
  workers: 2,
  reporter: "list",
  // These only end a test that hangs, so they are generous.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    locale: "en-GB",
    timezoneId: "UTC",
    viewport: { width: 1400, height: 900 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium },
  },
});
