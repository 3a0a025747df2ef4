import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./explorer";
import { DIST } from "./server";

const isStored = (page, release) =>
  page.evaluate(async (name) => {
    const worker = (await navigator.serviceWorker.ready).active;
    const stored = await caches.match(`${name}/engine.wasm`);
    const registration = await navigator.serviceWorker.getRegistration();
    return Boolean(
      stored && worker.state === "activated" && !registration.installing && !registration.waiting,
    );
  }, release);

test("works offline after one visit, and picks up a new release", async ({
  explorer,
  page,
  site,
}, info) => {
  const html = page.locator("html");
  const first = await html.getAttribute("data-release");
  await expect.poll(() => isStored(page, first)).toBe(true);
  site.isDown = true;
  await page.reload();
  await explorer.paste("void offline(double d);");
  await expect(explorer.value("d")).toContainText("xmm0");

  site.root = info.outputPath("next");
  cpSync(DIST, site.root, { recursive: true });
  renameSync(join(site.root, first), join(site.root, "next"));
  for (const file of ["index.html", "offline.js"].map((name) => join(site.root, name))) {
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(first, "next"));
  }
  site.isDown = false;
  await page.reload();
  await expect(html).toHaveAttribute("data-release", "next");
  await expect.poll(() => isStored(page, "next")).toBe(true);
  site.isDown = true;
  await page.reload();
  await expect(html).toHaveAttribute("data-release", "next");
  await expect(explorer.value("d")).toContainText("xmm0");
});

test("the policy allows nothing inline and no other origin, and no text reaches the server", async ({
  explorer,
  page,
  site,
}) => {
  const policy = await page
    .locator("meta[http-equiv=Content-Security-Policy]")
    .getAttribute("content");
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toMatch(/'unsafe-(inline|eval)'|http|\*/);
  await explorer.paste("void secret(int a);");
  await explorer.button("Share").click();
  await expect(page).toHaveURL(/#v1=/);
  await page.reload();
  await expect(explorer.prototype).toContainText("secret");
  expect(site.requests.filter((address) => !/^[\w/]*(\.\w+)?$/.test(address))).toEqual([]);
});

test("with no network, C that is half typed is still answered", async ({
  explorer,
  page,
  site,
}) => {
  await page.evaluate(() => navigator.serviceWorker.ready);
  site.isDown = true;
  await explorer.paste("void whole(int n);\nvoid half(int");
  await expect(page.locator(".messages")).toContainText("error");
  await expect(page.locator(".function")).toContainText(/whole|half/);
  await expect(page.locator(".assumptions")).toContainText("C for x86_64");
});
