// Lists the main thread's long tasks with large inputs.

import { readFileSync } from "node:fs";
import { test } from "../tests/explorer";
import { naiveIr, VULKAN } from "../tests/inputs";
import { onDisk, stopwatch } from "./measure";

const vulkan = (name) => readFileSync(`${VULKAN}/${name}`, "utf8");
for (const [title, files] of [
  [
    "vulkan_core.h",
    () => ({ "vulkan_core.h": vulkan("vulkan_core.h"), "vk_platform.h": vulkan("vk_platform.h") }),
  ],
  ["10 MB of IR", () => ({ "large.ll": naiveIr(10_000_000) })],
] as const) {
  test(`main-thread tasks with ${title}`, async ({ explorer, page }, info) => {
    const paths = onDisk(files(), info);
    const phase = await stopwatch(page, title);
    await phase("opening", async () => {
      await page.locator("input[type=file]").first().setInputFiles(paths);
      await page.locator(".list").waitFor();
    });
    await phase("typing a function", async () => {
      await explorer.source.press("ControlOrMeta+End");
      await page.keyboard.type(
        title.endsWith(".h") ? "void zz(int a);" : "declare void @zz(i32 %a)",
        { delay: 60 },
      );
      await explorer.prototype.filter({ hasText: "zz(" }).waitFor();
      await page.locator("main[aria-busy=false]").waitFor();
    });
    await phase("scrolling, comparing and searching", async () => {
      await explorer.button("Before and after").click();
      for (const share of [0.2, 0.21, 0.5, 0.9]) {
        await explorer.listing.evaluate(
          (listing, at) => listing.scrollTo(0, listing.scrollHeight * at),
          share,
        );
        await page.waitForTimeout(100);
      }
      await page.getByLabel("Search functions").pressSequentially("12", { delay: 60 });
    });
    await phase("pasting it again", async () => {
      await page.evaluate((text) => navigator.clipboard.writeText(text), Object.values(files())[0]);
      await page.waitForTimeout(500);
      await page.evaluate("long.length = 0");
      await explorer.source.press("ControlOrMeta+a");
      await page.keyboard.press("ControlOrMeta+v");
      await explorer.prototype.filter({ hasNotText: "zz(" }).waitFor();
      await page.locator("main[aria-busy=false]").waitFor();
    });
    await phase("reloading", async () => {
      await page.reload();
      await page.locator(".list").waitFor();
    });
  });
}
