// Times the npm package in Node, beside clang compiled to WebAssembly.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { naiveIr, VULKAN } from "../tests/inputs";
import { ROOT, run } from "../tests/publish";

const FOLDER = join(ROOT, "target/bench");
const PEER = "@yowasp/clang@22.0.0-git20695-13";
const PROTOTYPE = "struct P { double x; int y; };\nstruct P f(struct P p, long n);\n";

// Each runs in a process of its own, with `source` at hand, and defines `job`.
const OURS = (call: string) => `
  const eightbyte = await import("eightbyte");
  const files = [{ name: "vk_platform.h", text: fs.readFileSync("${VULKAN}/vk_platform.h", "utf8") }];
  const job = () => ${call}({ source, files });`;
const CLANG = `
  const { runClang } = await import("@yowasp/clang");
  const flags = ["clang", "-fsyntax-only", "input.c"];
  const job = () => runClang(flags, { "input.c": source }, { fetchProgress() {} });`;

function succeed(words: string[]): string {
  const done = run(words, FOLDER);
  expect(done.status, done.stderr).toBe(0);
  return done.stdout;
}

/** In milliseconds: from before the import to the first answer, and the median after that. */
function time(setUp: string, source: string, rounds: number): [number, number] {
  writeFileSync(join(FOLDER, "input"), source);
  const script = `
    import fs from "node:fs";
    const source = fs.readFileSync("input", "utf8");
    const start = performance.now();
    ${setUp}
    await job();
    const cold = performance.now() - start;
    const times = [];
    for (let round = 0; round < ${rounds}; round++) {
      const start = performance.now();
      await job();
      times.push(performance.now() - start);
    }
    console.log(JSON.stringify([cold, times.sort((a, b) => a - b)[${rounds >> 1}]]));`;
  // The peer prints its progress first.
  const output = succeed(["node", "--input-type=module", "--eval", script]);
  return JSON.parse(output.slice(output.lastIndexOf("[")));
}

test("the JavaScript API", () => {
  const files = join(ROOT, "target/release-files");
  const tarball = readdirSync(files).find((name) => name.endsWith(".tgz"));
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, "package.json"), "{}");
  succeed(["npm", "install", "--no-audit", "--no-fund", PEER, join(files, tarball)]);

  const text = (path) => readFileSync(path, "utf8");
  const ratio = (ours, peer) =>
    `${ours.toFixed(1)} ms${peer ? `, ${(peer / ours).toFixed(0)}×` : ""}`;
  const structs = Array.from({ length: 2100 }, (_, at) =>
    PROTOTYPE.replace(/\b[Pf]\b/g, `$&${at}`),
  );
  for (const [title, source, rounds, hasPeer] of [
    ["one prototype", PROTOTYPE, 41, true],
    [
      "140 KB of prototypes",
      structs
        .join("")
        .slice(0, 140_000)
        .replace(/[^\n]*$/, ""),
      21,
      true,
    ],
    ["sqlite3.h", text("/usr/include/sqlite3.h"), 21, true],
    ["vulkan_core.h", text(`${VULKAN}/vulkan_core.h`), 21, false],
    ["10 MB of naive IR", naiveIr(10_000_000), 3, false],
  ] as const) {
    const peer = hasPeer ? time(CLANG, source, Math.min(rounds, 11)) : [0, 0];
    const [explain, lower] = ["explain", "lower"].map((name) =>
      time(OURS(`eightbyte.${name}`), source, rounds),
    );
    const cells = [explain[1], lower[1]].map((ours) => ratio(ours, peer[1]));
    console.log(`| ${title} | ${hasPeer ? ratio(peer[1], 0) : ""} | ${cells.join(" | ")} |`);
    if (source === PROTOTYPE) {
      const cold = [explain[0], lower[0]].map((ours) => ratio(ours, peer[0]));
      console.log(`| the same from a cold start | ${ratio(peer[0], 0)} | ${cold.join(" | ")} |`);
    }
  }
});
