// Which of the engine's modules a visit fetches, and which of them work offline afterwards.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { expect, test } from "./explorer";

/** The lean engine has only the System V convention. */
const BEYOND_LEAN = "declare win64cc void @other(i64 %v)";

const EVERYDAY = {
  blend:
    "typedef struct { uint8_t r, g, b; float a; } Ink;\nInk blend(Ink over, const Ink *under);",
  spill: "union U { long double l; char c[20]; };\nunion U spill(union U u, size_t n, ...);",
  turn: "define { i16, double } @turn({ i16, double } %v) {\n  ret { i16, double } %v\n}",
};

const modules = (requests: string[]): string[] =>
  requests.flatMap((address) => /\w+\.wasm$/.exec(address) ?? []).sort();

async function untilStored(page: Page, file: string): Promise<void> {
  const isStored = async (name: string): Promise<boolean> => {
    const { active } = await navigator.serviceWorker.ready;
    const stored = await caches.match(`${document.documentElement.dataset.release}/${name}`);
    return active?.state === "activated" && stored !== undefined;
  };
  await expect.poll(() => page.evaluate(isStored, file)).toBe(true);
}

test("a first visit fetches the lean engine, once, and the full one on first need", async ({
  explorer,
  page,
  site,
}) => {
  await untilStored(page, "engine.wasm");
  // None of these is among the samples by which the lean engine is trimmed.
  for (const [name, source] of Object.entries(EVERYDAY)) {
    await explorer.paste(source);
    await expect(explorer.prototype).toContainText(name);
  }
  expect(modules(site.requests)).toEqual(["engine.wasm", "page.wasm"]);

  await explorer.paste(BEYOND_LEAN);
  await expect(explorer.value("v")).toContainText("rcx");
  await untilStored(page, "engine_full.wasm");
  expect(modules(site.requests)).toEqual(["engine.wasm", "engine_full.wasm", "page.wasm"]);

  site.isDown = true;
  await page.reload();
  await expect(explorer.value("v")).toContainText("rcx");
});

test("all that a first visit fetches is within 600 KB under brotli", async ({
  explorer: { page },
  site,
}) => {
  await untilStored(page, "engine.wasm");
  const weigh = (address: string): number => {
    const file = new URL(address, site.url).href.slice(site.url.length) || "index.html";
    return brotliCompressSync(readFileSync(join(site.root, file))).length;
  };
  const total = site.requests.map(weigh).reduce((sum, size) => sum + size);
  expect(total).toBeLessThanOrEqual(600_000);
});

test("a second visit stores the full engine", async ({ explorer, page, site }) => {
  await untilStored(page, "engine.wasm");
  await page.reload();
  await untilStored(page, "engine_full.wasm");
  expect(modules(site.requests)).not.toContain("inspect.wasm");
  site.isDown = true;
  await explorer.paste(BEYOND_LEAN);
  await expect(explorer.value("v")).toContainText("rcx");
});

test("a module that cannot be fetched is named, and is tried again", async ({
  explorer,
  page,
  site,
}) => {
  await untilStored(page, "engine.wasm");
  site.isDown = true;
  await explorer.paste(BEYOND_LEAN);
  await expect(page.getByText("engine_full.wasm could not be downloaded")).toBeVisible();
  site.isDown = false;
  await page.keyboard.type(" ");
  await expect(explorer.value("v")).toContainText("rcx");
});
