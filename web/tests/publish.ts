// Other people's pages, on another origin than the site, and the checks that every figure gets.

import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { test as base, expect } from "./explorer";
import { serve } from "./server";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const RELEASE = join(ROOT, "target/release-files");

/** The npm package. */
export function tarball(): string {
  const version = /^version = "(.*)"/m.exec(readFileSync(join(ROOT, "Cargo.toml"), "utf8"))[1];
  return join(RELEASE, `eightbyte-${version}.tgz`);
}

export const PAIR = "struct P { double x; int y; };\nstruct P f(struct P p);";

/** IR, since its names may hold anything. */
export const HOSTILE_NAME = "<script>alert(1)</script>|`<img src=x onerror=alert(1)>";
export const HOSTILE = `; </pre></style>\u001b[31m
declare void @"${HOSTILE_NAME}"({ float, float } %"${HOSTILE_NAME}")`;

/** The first code block of this language in one of the manual's pages. */
export function recipe(page: string, language: string): string {
  const manual = readFileSync(join(ROOT, "docs", page), "utf8");
  const found = new RegExp(`^(\`{3,})${language}\n([^]*?)^\\1$`, "m").exec(manual);
  if (!found) throw new Error(`${page} has no ${language} block`);
  return found[2];
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

export function run([program, ...words]: string[], folder: string): SpawnSyncReturns<string> {
  const done = spawnSync(program, words, { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
  if (done.error) throw new Error(`${done.error.message}; see \`cargo xtask setup\``);
  return done;
}

/** What a command prints. It has to succeed. */
export function output(words: string[], folder: string): string {
  const { status, stdout, stderr } = run(words, folder);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

export function html(body: string, head = ""): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Host</title>${head}
    <main><h1>Host</h1>${body}</main>`;
}

export async function expectAccessible(page: Page, within = "html"): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).include(within).analyze();
  const faults = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
  expect(faults).toEqual([]);
}

export async function expectScheme(figure: Locator, scheme: "light" | "dark"): Promise<void> {
  const paper = scheme === "light" ? "rgb(255, 255, 255)" : "rgb(21, 24, 30)";
  await expect(figure).toHaveCSS("background-color", paper);
}

/** Nothing but a table, which scrolls, is wider than the figure. */
export async function expectToFit(figure: Locator): Promise<void> {
  const spilled = await figure.evaluate((element) => {
    const { right } = element.getBoundingClientRect();
    const parts = [...element.querySelectorAll(":not(.scroller *)")];
    return parts.filter((part) => part.getBoundingClientRect().right > right).length;
  });
  expect(spilled).toBe(0);
}

export interface Host {
  folder: string;
  url: string;
  requests: string[];
  /** Writes the page, and goes to it. */
  open(page: string): Promise<void>;
}

export const test = base.extend<{ host: Host }>({
  host: async ({ page }, use, info) => {
    const server = await serve();
    server.root = info.outputPath("host");
    // Another name makes it another site, whose frames a browser keeps in another process.
    const url = server.url.replace("127.0.0.1", "localhost");
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
    await use({
      folder: server.root,
      url,
      requests: server.requests,
      open: async (text) => {
        writeFiles(server.root, { "index.html": text });
        await page.goto(url);
      },
    });
    server.close();
    expect(faults).toEqual([]);
  },
});

export { expect };
