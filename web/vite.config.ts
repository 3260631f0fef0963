import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  build: {
    // The first versions with JSON.rawJSON, light-dark() and popovers.
    target: ["chrome123", "edge123", "firefox135", "safari18.4"],
    license: { fileName: "licenses.md" },
    modulePreload: { polyfill: false },
    // Each file costs a page about a millisecond, and most of these would be a file of their own.
    rolldownOptions: {
      output: {
        codeSplitting: { groups: [{ name: "parts", test: /lucide-react|\/src\/(ui|api|styles)\// }] },
      },
    },
  },
  server: {
    proxy: { "/api": { target: process.env.LOOPTRAIL_URL ?? "http://127.0.0.1:8080" } },
  },
  test: {
    include: ["src/**/*.test.ts"],
    testTimeout: 60_000,
    // Node 20 has JSON.rawJSON only behind this flag.
    execArgv: ["--harmony-json-parse-with-source"],
  },
});
