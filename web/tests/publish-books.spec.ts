// Real mdBook and Sphinx builds, made from the manual's own recipes.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import {
  expect,
  expectAccessible,
  expectScheme,
  expectToFit,
  HOSTILE,
  HOSTILE_NAME,
  recipe,
  run,
  test,
  writeFiles,
} from "./publish";

const BROKEN = "void f(struct Missing m);";

function build(line: string, folder: string, files: Record<string, string>) {
  writeFiles(folder, files);
  const { status, stderr } = run(line.split(" "), folder);
  return { status, stderr };
}

const embed = (site: { url: string }): string =>
  recipe("embed.md", "html").replace("https://example.org/eightbyte/", site.url);
const indented = (text: string, by: string): string => text.replace(/^/gm, by);

/** The first is the recipe's own, and the last is the hostile one. */
async function expectFigures(page: Page, count: number): Promise<void> {
  const figures = page.locator("figure.eightbyte:not([part])");
  await expect(figures).toHaveCount(count);
  await expect(figures.first()).toContainText("xmm0");
  await expect(figures.first().locator(".source")).toHaveText(/int y; };\nstruct P f/);
  await expect(figures.last().locator(".prototype")).toContainText(HOSTILE_NAME);
  await expect(figures.locator("img, script")).toHaveCount(0);
  await expectScheme(figures.first(), "light");
  for (const width of [375, 1440]) {
    await page.setViewportSize({ width, height: 900 });
    for (const figure of await figures.all()) await expectToFit(figure);
  }
  await expectAccessible(page, "figure.eightbyte");
}

test("mdBook: fences become figures, and an embed keeps the arrow keys", async ({
  browser,
  host,
  page,
  site,
}) => {
  const fence = (text: string): string => `\`\`\`eightbyte\n${text}\n\`\`\`\n`;
  const chapter = [
    "# First",
    recipe("embed.md", "markdown"),
    `1. A list\n\n${indented(`${fence('\n#include "api.h"')}*After* it.`, "   ")}\n2. goes on`,
    indented(fence('#include "api.h"'), "> "),
    fence("{{#include api.h}}"),
    fence(HOSTILE),
    embed(site),
  ];
  const files = {
    "book.toml": `[book]\ntitle = "ABI"\n\n${recipe("embed.md", "toml")}`,
    "src/SUMMARY.md": "- [First](first.md)\n- [Second](second.md)\n",
    "src/first.md": chapter.join("\n\n"),
    "src/second.md": "# Second",
    "src/api.h": "void included(float a,\n\n  long b);\n",
  };
  const built = build("mdbook build", host.folder, files);
  expect(built.stderr).not.toMatch(/WARN|ERROR/);
  expect(built.status).toBe(0);

  await page.goto(`${host.url}book/first.html`);
  await expectFigures(page, 5);
  await expect(page.locator("main > ol > li")).toHaveText([/void included.*After it/s, /goes on/]);
  await expect(page.locator("main > ol em")).toHaveText("After");
  await expect(page.locator("blockquote .prototype")).toContainText("included");
  await page.locator("eightbyte-explorer").scrollIntoViewIfNeeded();
  await page.getByRole("textbox", { name: "Source" }).click();
  await page.keyboard.press("Control+End");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.type(" void s(int a);");
  await expect(page.locator("eightbyte-explorer .prototype").last()).toHaveText("void s(int a)");

  await page.emulateMedia({ colorScheme: "dark" });
  await expectScheme(page.locator("figure.eightbyte").first(), "dark");
  await expectScheme(page.locator("eightbyte-explorer figure"), "dark");
  await page.getByRole("heading", { name: "First" }).click();
  await page.keyboard.press("ArrowRight");
  await expect(page).toHaveURL(/second\.html$/);

  const plain = await (await browser.newContext({ javaScriptEnabled: false })).newPage();
  await plain.goto(`${host.url}book/first.html`);
  await expect(plain.getByRole("img", { name: "The bytes of b: rdi" }).first()).toBeVisible();
  await plain.context().close();

  const failed = build("mdbook build", host.folder, { "src/second.md": `# S\n\n${fence(BROKEN)}` });
  expect(failed.status).not.toBe(0);
  expect(failed.stderr).toContain("src/second.md:4:");
});

test("Sphinx: the directive makes figures, beside an embed", async ({ host, page, site }) => {
  const directive = (head: string, text: string): string =>
    `.. ${head}\n\n${indented(text, "   ")}\n`;
  const index = [
    "ABI\n===\n",
    recipe("embed.md", "rst"),
    directive("eightbyte::\n   :views: table, ir\n   :options: -DT=double", '#include "api.h"'),
    directive("eightbyte::", HOSTILE),
    directive("raw:: html", embed(site)),
  ];
  const files = {
    "conf.py": recipe("embed.md", "python"),
    "index.rst": index.join("\n"),
    "api.h": "void included(T a);\n",
  };
  expect(build("sphinx-build -qW . html", host.folder, files)).toEqual({ status: 0, stderr: "" });
  await page.goto(`${host.url}html/index.html`);
  await expectFigures(page, 3);
  await expect(page.getByRole("cell", { name: "xmm0" })).toBeVisible();
  await page.locator("eightbyte-explorer").scrollIntoViewIfNeeded();
  await expect(page.locator("eightbyte-explorer figure")).toContainText("xmm0");

  expect(build("sphinx-build -qWb text . text", host.folder, {}).status).toBe(0);
  expect(readFileSync(join(host.folder, "text/index.txt"), "utf8")).toContain("xmm0 [0..8]");

  const broken = { "index.rst": `ABI\n===\n\n${directive("eightbyte::", BROKEN)}` };
  const failed = build("sphinx-build -qE . html", host.folder, broken);
  expect(failed.status).not.toBe(0);
  expect(failed.stderr).toMatch(/index\.rst:4.*Missing/s);
});
