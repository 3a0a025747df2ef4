// Times the JavaScript API in Node, with the module that the page ships.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "@playwright/test";
import { naiveIr, VULKAN } from "../tests/inputs";
import { DIST } from "../tests/server";

const GLUE = new URL("../../target/site/modules/release/full.js", import.meta.url);

function median(work: () => void, rounds: number) {
  const times = Array.from({ length: rounds }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return `${times.toSorted((a, b) => a - b)[rounds >> 1].toFixed(1)} ms`;
}

test("the JavaScript API", async () => {
  const api = await import(`data:text/javascript;base64,${readFileSync(GLUE, "base64")}`);
  const release = readdirSync(DIST).find((name) => !name.includes("."));
  api.initSync({ module: readFileSync(join(DIST, release, "engine_full.wasm")) });
  const text = (path) => readFileSync(path, "utf8");
  const files = [{ name: "vk_platform.h", text: text(`${VULKAN}/vk_platform.h`) }];
  for (const [title, source, rounds] of [
    ["two lines of C", "struct P { double x; int y; };\nstruct P f(struct P p, long n);\n", 201],
    ["sqlite3.h", text("/usr/include/sqlite3.h"), 21],
    ["vulkan_core.h", text(`${VULKAN}/vulkan_core.h`), 21],
    ["10 MB of naive IR", naiveIr(10_000_000), 3],
  ] as const) {
    const jobs = [api.explain, api.lower, (request) => new api.Session(request).free()];
    const [explain, lower, session] = jobs.map((job) =>
      median(() => job({ source, files }), rounds),
    );
    console.log(`${title}: explain ${explain}, lower ${lower}, a session ${session}`);
  }
});
