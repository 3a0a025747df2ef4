import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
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

export const DOWNLOADS = fileURLToPath(new URL("test-results/downloads", import.meta.url));

const chromium = onPath("chromium", "chromium-browser", "google-chrome");
const permissions = ["clipboard-read", "clipboard-write"];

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
        launchOptions: { executablePath: chromium, downloadsPath: DOWNLOADS },
        permissions,
      },
    },
    {
      name: "firefox",
      testDir: "tests",
      grep: /main-path\.spec|@firefox/,
      use: {
        browserName: "firefox",
        // Playwright stays at 1.64: later ones send a command that Firefox ESR does not know.
        channel: "moz-firefox",
        launchOptions: {
          executablePath: onPath("firefox-esr", "firefox"),
          downloadsPath: DOWNLOADS,
        },
      },
    },
    {
      name: "bench",
      testDir: "bench",
      timeout: 600_000,
      use: { launchOptions: { executablePath: chromium }, permissions },
    },
  ],
});
