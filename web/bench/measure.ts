// Times steps in the page, and lists the main thread's long tasks in each.

import type { Page, TestInfo } from "@playwright/test";
import { writeFiles } from "../tests/publish";

function recordLongTasks(): void {
  const long: number[] = [];
  new PerformanceObserver((list) =>
    long.push(...list.getEntries().map((task) => task.duration)),
  ).observe({ type: "longtask" });
  Object.assign(window, { long });
}

/** The files' paths. Handing the page their contents would itself be a long task. */
export function onDisk(files: Record<string, string>, info: TestInfo): string[] {
  writeFiles(info.outputDir, files);
  return Object.keys(files).map((name) => info.outputPath(name));
}

type Step = (name: string, work: () => Promise<void>) => Promise<void>;

export async function stopwatch(page: Page, title: string): Promise<Step> {
  await page.evaluate(recordLongTasks);
  await page.addInitScript(recordLongTasks);
  return async (name, work) => {
    const start = performance.now();
    await work();
    const took = (performance.now() - start).toFixed(0);
    await page.waitForTimeout(500);
    const long = (await page.evaluate<number[]>("long.splice(0)")).join(", ") || "none";
    console.log(`${title}, ${name}: ${took} ms in all; tasks over 50 ms: ${long}`);
  };
}
