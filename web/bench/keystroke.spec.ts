// Times keystroke to paint. It asserts no figure, since timings belong to the machine.

import { expect, test } from "../tests/explorer";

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
  }).observe(document.querySelector(".explore"), {
    subtree: true,
    childList: true,
    characterData: true,
  });
  Object.assign(window, { times });
}

// A frame is then painted when it is ready, so that this times work and not waiting.
const args = ["--disable-frame-rate-limit", "--disable-gpu-vsync"];
test.use({
  launchOptions: [({ launchOptions }, use) => use({ ...launchOptions, args }), { scope: "worker" }],
});

test("keystroke to paint, on Explore's examples", async ({ explorer, page }) => {
  await page.evaluate(recordKeystrokes);
  const all = [];
  for (const title of await page.locator("#examples button").allTextContents()) {
    await explorer.example(title);
    await page.waitForTimeout(200);
    await expect(page.locator("progress")).toBeHidden();
    if (await explorer.verdict.isVisible()) continue;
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
