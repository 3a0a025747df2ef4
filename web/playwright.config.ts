import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

/** The system's own browser. A missing one fails the run. */
function onPath(...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  if (!found) throw new Error(`${names[0]} is not installed; \`cargo xtask test\` installs it`);
  return found;
}

const chromium = onPath("chromium", "chromium-browser", "google-chrome");
// So that a frame is painted when it is ready, and the benchmark times work and not waiting.
const UNTHROTTLED = ["--disable-frame-rate-limit", "--disable-gpu-vsync"];

export default defineConfig({
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  forbidOnly: true,
  reporter: "list",
  use: { viewport: { width: 1440, height: 900 } },
  projects: [
    {
      name: "chromium",
      testDir: "tests",
      use: {
        launchOptions: { executablePath: chromium },
        permissions: ["clipboard-read", "clipboard-write"],
      },
    },
    {
      name: "firefox",
      testDir: "tests",
      testMatch: "main-path.spec.ts",
      use: {
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: { executablePath: onPath("firefox-esr", "firefox") },
      },
    },
    {
      name: "bench",
      testDir: "bench",
      timeout: 600_000,
      use: { launchOptions: { executablePath: chromium, args: UNTHROTTLED } },
    },
  ],
});
