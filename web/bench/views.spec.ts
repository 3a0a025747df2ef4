// Times Targets, Diff, Check and Link, from opening files to the verdict.

import { test } from "../tests/explorer";
import { levels, prototypes } from "../tests/inputs";
import { onDisk, stopwatch } from "./measure";

const module = (count: number, name: string): string =>
  levels(count, `define void @${name}$(ptr sret({ i64, i64, i64 }) %out) {\n  ret void\n}`);

const VIEWS: Record<string, [verdict: string, files: (count: number) => Record<string, string>]> = {
  Targets: ["functions on", (count) => ({ "a.h": prototypes(count) })],
  Diff: [
    "Breaking",
    (count) => ({
      "old.h": prototypes(count),
      "new.h": prototypes(count).replaceAll("int y", "float y"),
    }),
  ],
  Check: [
    "agree",
    (count) => ({
      "a.h": prototypes(count),
      "a.ll": levels(count, "declare { double, i32 } @f$(double, i32, i64)"),
    }),
  ],
  Link: ["Linked 2", (count) => ({ "a.ll": module(count, "a"), "b.ll": module(count, "b") })],
};

for (const [view, [verdict, files]] of Object.entries(VIEWS)) {
  for (const count of [3, 1000, 10_000]) {
    test(`${view} with ${count} functions`, async ({ explorer, page }, info) => {
      const paths = onDisk(files(count), info);
      await explorer.view(view);
      await page.locator(".verdict, .invitation").waitFor();
      const step = await stopwatch(page, `${view} with ${count} functions`);
      await step("opening", async () => {
        await page.locator("input[type=file]").first().setInputFiles(paths);
        const isShown = (words: string): boolean =>
          document.querySelector(".verdict")?.textContent.includes(words);
        await page.waitForFunction(isShown, verdict);
      });
    });
  }
}
