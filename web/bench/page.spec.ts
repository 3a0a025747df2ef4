// Times the page. It prints figures and asserts none, since timings belong to the machine.

import { readFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { expect, test } from "../tests/explorer";
import { naiveIr, VULKAN } from "../tests/inputs";

const KEYSTROKES = 40;

function percentile(times: number[], share: number) {
  return times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1].toFixed(1);
}

/** From each key's own time stamp to the end of the first frame that has the new answer. */
function recordKeystrokes() {
  const times = [];
  let pressed: number | undefined;
  addEventListener(
    "keydown",
    (event) => {
      pressed = event.timeStamp;
    },
    true,
  );
  new MutationObserver(() => {
    const start = pressed;
    pressed = undefined;
    if (start === undefined) return;
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => times.push(performance.now() - start);
      port2.postMessage(null);
    });
  }).observe(document.querySelector(".function"), {
    subtree: true,
    childList: true,
    characterData: true,
  });
  Object.assign(window, { times });
}

function recordLongTasks() {
  const long = [];
  new PerformanceObserver((list) =>
    long.push(...list.getEntries().map((task) => task.duration)),
  ).observe({ type: "longtask" });
  Object.assign(window, { long });
}

test("keystroke to paint, on the examples", async ({ explorer, page }) => {
  await page.evaluate(recordKeystrokes);
  const all = [];
  for (const title of await page.locator("#examples button").allTextContents()) {
    await explorer.example(title);
    await page.waitForTimeout(200);
    // Renaming a parameter changes the prototype, the picture, the frame and the IR.
    const names = await page.locator(".function > .value .name").allTextContents();
    const name = names.find((it) => it !== "result");
    const lines = await page.locator(".source .cm-line").allTextContents();
    const pattern = new RegExp(`[ *%]${name}(?=[,)])`);
    const row = lines.findIndex((line) => pattern.test(line) && !/^(\/\/|;)/.test(line));
    const column = pattern.exec(lines[row]).index + 1 + name.length;
    await explorer.source.press("ControlOrMeta+Home");
    for (let at = 0; at < row; at += 1) await page.keyboard.press("ArrowDown");
    for (let at = 0; at < column; at += 1) await page.keyboard.press("ArrowRight");
    await page.waitForTimeout(200);
    await page.evaluate("times.length = 0");
    for (let count = 0; count < KEYSTROKES; count += 1) {
      await page.keyboard.press(count % 4 < 2 ? "q" : "Backspace");
      await page.waitForTimeout(80);
    }
    const times = await page.evaluate<number[]>("times");
    expect(times.length).toBe(KEYSTROKES);
    console.log(
      `${percentile(times, 0.5).padStart(6)} ms median ${percentile(times, 0.95).padStart(6)} ms p95  ${title}`,
    );
    all.push(...times);
  }
  console.log(
    `${percentile(all, 0.5).padStart(6)} ms median ${percentile(all, 0.95).padStart(6)} ms p95  all ${all.length} keystrokes`,
  );
});

const vulkan = (name) => readFileSync(`${VULKAN}/${name}`);
for (const [title, files] of [
  [
    "vulkan_core.h",
    () => ({ "vulkan_core.h": vulkan("vulkan_core.h"), "vk_platform.h": vulkan("vk_platform.h") }),
  ],
  ["10 MB of IR", () => ({ "large.ll": naiveIr(10_000_000) })],
] as const) {
  test(`main-thread tasks with ${title}`, async ({ explorer, page }, info) => {
    await mkdir(info.outputDir, { recursive: true });
    const paths = [];
    for (const [name, text] of Object.entries(files())) {
      paths.push(info.outputPath(name));
      await writeFile(info.outputPath(name), text);
    }
    await page.evaluate(recordLongTasks);
    await page.addInitScript(recordLongTasks);
    const phase = async (name, work) => {
      const start = performance.now();
      await work();
      const took = performance.now() - start;
      await page.waitForTimeout(500);
      const long = await page.evaluate<number[]>("long.splice(0)");
      console.log(
        `${title}, ${name}: ${took.toFixed(0)} ms in all; tasks over 50 ms: ${long.join(", ") || "none"}`,
      );
    };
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
      await page.evaluate(
        (text) => navigator.clipboard.writeText(text),
        String(Object.values(files())[0]),
      );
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
