import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./explorer";
import { naiveIr, VULKAN } from "./inputs";

test("every example is answered, with no message", async ({ explorer, page }) => {
  const titles = await page.locator("#examples button").allTextContents();
  expect(titles.length).toBeGreaterThanOrEqual(12);
  test.slow();
  const shown = page.locator(".function > h2, .verdict");
  for (const title of titles.slice(1)) {
    const before = await shown.textContent();
    await explorer.example(title);
    await expect(shown).not.toHaveText(before);
    await expect(page.locator(".value .carrier, .card").first()).toBeVisible();
    await expect(page.locator(".messages")).toHaveCount(0);
  }
});

test("C and IR are coloured, and the text can be searched", async ({ explorer, page }) => {
  const colour = (word) =>
    page
      .locator(".cm-line span", { hasText: word })
      .first()
      .evaluate((it) => getComputedStyle(it).color);
  expect(await colour(/^struct$/)).not.toBe(await colour(/^double$/));
  await explorer.example("hand-written IR");
  expect(await colour(/^declare$/)).not.toBe(await colour(/^float$/));
  await explorer.source.press("ControlOrMeta+f");
  await page.keyboard.type("@normalize");
  await expect(page.locator(".cm-searchMatch")).toHaveCount(2);
});

test("the target, options, macros and a call change the answer", async ({ explorer, page }) => {
  await explorer.paste("long double f(__m256 v, REAL r, ...);");
  await page.getByLabel("Options").fill("-mavx -D 'REAL=unsigned long'");
  await expect(explorer.value("r")).toContainText("rdi");
  await expect(explorer.value("result")).toContainText("st0");
  await explorer.target("x86-64 Android");
  await expect(explorer.value("result")).toContainText("xmm0");
  await page.getByLabel("Call", { exact: true }).fill("f(__m256, unsigned long, float)");
  await expect(explorer.value("#3").locator(".type")).toHaveText("double");
});

test("dropped files include one another", async ({ explorer, page }) => {
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["struct V { float x, y; };\r\n"], "types.h"));
    transfer.items.add(
      new File(['\ufeff#include "types.h"\r\nvoid move(struct V v);\r\n'], "api.h"),
    );
    return transfer;
  });
  await explorer.source.dispatchEvent("drop", { dataTransfer });
  await expect(explorer.value("v")).toContainText("xmm0");
  await page.getByLabel("File", { exact: true }).selectOption("types.h");
  await expect(explorer.source).toHaveText("struct V { float x, y; };");
});

test("a missing include can be added to what was pasted", async ({ explorer, page }) => {
  await explorer.paste('#include "types.h"\nvoid move(Vec v);');
  await expect(page.locator(".messages")).toContainText("types.h");
  await explorer.openFiles({ "types.h": "typedef struct { float x, y; } Vec;" });
  await expect(explorer.value("v")).toContainText("xmm0");
  await expect(explorer.source).toContainText("void move");
});

test("a folder opens on its top header, and UTF-16 is read", async ({ explorer, page }, info) => {
  const folder = info.outputPath("project");
  mkdirSync(join(folder, "include/lib"), { recursive: true });
  writeFileSync(
    join(folder, "include/lib/base.h"),
    Buffer.from("\ufefftypedef struct { long a, b; } Größe;", "utf16le"),
  );
  writeFileSync(join(folder, "include/lib/lib.h"), "#include <lib/base.h>\nvoid use(Größe g);");
  await page.locator("input[webkitdirectory]").setInputFiles(folder);
  await expect(explorer.value("g").locator(".carrier")).toContainText(["rdi", "rsi"]);
});

test("a folder can be dropped", async ({ explorer, page, context }, info) => {
  const folder = info.outputPath("dropped");
  mkdirSync(join(folder, "deep"), { recursive: true });
  writeFileSync(join(folder, "deep/real.h"), "typedef double Real;");
  writeFileSync(join(folder, "top.h"), '#include "deep/real.h"\nvoid use(Real r);');
  const session = await context.newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
  }
  await expect(explorer.value("r")).toContainText("xmm0");
});

test("bitcode gets a message that names llvm-dis", async ({ explorer, page }) => {
  await explorer.openFiles({ "a.bc": Buffer.from([0x42, 0x43, 0xc0, 0xde, 0x35, 0x14]) });
  await expect(page.locator(".messages")).toContainText("llvm-dis");
});

test("a big header's list can be searched and filtered, and follows the cursor", async ({
  explorer,
  page,
}) => {
  await page
    .locator("input[type=file]")
    .first()
    .setInputFiles([`${VULKAN}/vulkan_core.h`, `${VULKAN}/vk_platform.h`]);
  const entries = page.locator(".entry code");
  await page.getByLabel("Search functions").fill("vkcmdwaitevents");
  await expect(entries.filter({ hasText: /^vkCmdWaitEvents2$/ })).toBeVisible();
  await explorer.button("on the stack").click();
  await expect(entries).toHaveText(["PFN_vkCmdWaitEvents", "vkCmdWaitEvents"]);
  await entries.last().click();
  await expect(explorer.prototype).toContainText("void vkCmdWaitEvents(");
  await expect(explorer.listing).toContainText("@vkCmdWaitEvents(");

  await explorer.button("on the stack").click();
  await page.getByLabel("Search functions").fill("");
  await explorer.source.press("ControlOrMeta+f");
  await page.keyboard.type("VKAPI_CALL vkQueuePresentKHR");
  await page.keyboard.press("Enter");
  await expect(page.locator(".entry[aria-current]")).toHaveText("vkQueuePresentKHR");
  await expect(page.locator(".entry[aria-current]")).toBeInViewport();
});

test("long work shows progress, and the next edit cancels it", async ({ explorer, page }) => {
  const [first] = page.workers();
  // Holds the worker in a task that would outlast the test.
  await first.evaluate(() => {
    const answer = self.onmessage;
    self.onmessage = (event) => {
      for (const end = Date.now() + 600_000; event.data.input && Date.now() < end; );
      answer.call(self, event);
    };
  });
  await explorer.paste("void slow(int a);");
  await expect(page.getByRole("progressbar")).toBeVisible();
  await explorer.paste("void quick(int a);");
  await expect(explorer.prototype).toHaveText("void quick(int a)");
  await expect(page.getByRole("progressbar")).toBeHidden();
  await expect.poll(() => page.workers().includes(first)).toBe(false);
});

test("a crashed worker restarts with the text intact", async ({ explorer, page }) => {
  await page.workers()[0].evaluate(() => {
    self.onmessage = () => {
      throw new Error("crashed on purpose");
    };
  });
  await explorer.paste("void survivor(double d);");
  await expect(explorer.value("d")).toContainText("xmm0");
  await expect(explorer.source).toHaveText("void survivor(double d);");
});

test("a long paste goes in whole, and is undone as one", async ({ explorer, page }) => {
  await explorer.paste(`${naiveIr(1_000_000)}declare void @last(i32 %a)`);
  await expect(explorer.prototype).toContainText("@last");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(explorer.prototype).toContainText("struct Big f(");
});

test("a large module is shown a screenful at a time, and survives a reload", async ({
  explorer,
  page,
}) => {
  await explorer.openFiles({ "large.ll": naiveIr(2_000_000) });
  await expect(explorer.prototype).toContainText("@f0");
  await explorer.listing.evaluate((listing) => listing.scrollTo(0, listing.scrollHeight));
  await expect(explorer.listing).toContainText("!eightbyte.lowered");
  expect(await explorer.listing.locator(".row").count()).toBeLessThan(100);
  await expect(page.locator(".drafts")).toContainText("large.ll");
  const module = await explorer.download(".ll");
  await page.reload();
  await expect(explorer.prototype).toContainText("@f0");
  expect((await explorer.download(".ll")) === module).toBe(true);
});

test("keys delete whole characters, keep the indent and comment a line", async ({
  explorer,
  page,
}) => {
  await explorer.paste("/* one\nint two */\n  void f(int n); // 😀");
  const lines = page.locator(".source .cm-line");
  await expect(lines.nth(1).locator(".cm-remark")).toHaveText("int two */");
  for (const key of ["Backspace", "Enter", "x", "ControlOrMeta+/"]) await page.keyboard.press(key);
  expect(await lines.allTextContents()).toEqual([
    "/* one",
    "int two */",
    "  void f(int n); // ",
    "  // x",
  ]);
  for (const key of ["ArrowUp", "End", "Delete"]) await page.keyboard.press(key);
  await expect(lines).toHaveCount(3);
  await explorer.paste("void f(int (*g)(void))");
  await expect(page.locator(".cm-matchingBracket")).toHaveText(["(", ")"]);
});

test("braces indent what is typed between them", async ({ explorer, page }) => {
  await explorer.paste("struct P {}");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type("\nunion {\nint i;\n};");
  expect(await page.locator(".source .cm-line").allTextContents()).toEqual([
    "struct P {",
    "  union {",
    "    int i;",
    "  };",
    "}",
  ]);
});
