// Times the npm package in Node, beside clang compiled to WebAssembly.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "@playwright/test";
import { levels, naiveIr, prototypes, VULKAN } from "../tests/inputs";
import { output, ROOT, tarball } from "../tests/publish";

const FOLDER = join(ROOT, "target/bench");
const PEER = "@yowasp/clang@22.0.0-git20695-13";
const PROTOTYPE = prototypes(1);
const WIDE = `struct A$ { int count; double weights[2]; };
union B$ { char letter; float ratio; short pair[2]; void *address; };
struct C$ { long first; long second; unsigned char flags; float scale[3]; };
struct D$ { float x; float y; short layer; char tag[4]; };
struct A$ f$(union B$ choice, struct C$ range, unsigned char mode, struct D$ point, double by, struct A$ sample);`;

// Each runs in a process of its own, with `source` at hand, and defines `job`.
const OURS = (call: string) => `
  const eightbyte = await import("eightbyte");
  const files = [{ name: "vk_platform.h", text: fs.readFileSync("${VULKAN}/vk_platform.h", "utf8") }];
  const job = () => ${call}({ source, files });`;
const CLANG = `
  const { runClang } = await import("@yowasp/clang");
  const flags = ["clang", "-fsyntax-only", "input.c"];
  const job = () => runClang(flags, { "input.c": source }, { fetchProgress() {} });`;

/** In milliseconds: from before the import to the first answer, and the median a second later. */
function time(setUp: string, source: string, rounds: number): [number, number] {
  writeFileSync(join(FOLDER, "input"), source);
  const script = `
    import fs from "node:fs";
    const source = fs.readFileSync("input", "utf8");
    const start = performance.now();
    ${setUp}
    await job();
    const cold = performance.now() - start;
    // Node optimises WebAssembly in the background, once it has run for a while.
    while (performance.now() < start + cold + 1000) await job();
    const times = [];
    for (let round = 0; round < ${rounds}; round++) {
      const start = performance.now();
      await job();
      times.push(performance.now() - start);
    }
    console.log(JSON.stringify([cold, times.sort((a, b) => a - b)[${rounds >> 1}]]));`;
  // The peer prints its progress first.
  const printed = output(["node", "--input-type=module", "--eval", script], FOLDER);
  return JSON.parse(printed.slice(printed.lastIndexOf("[")));
}

test("the JavaScript API", () => {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, "package.json"), "{}");
  output(["npm", "install", "--no-audit", "--no-fund", PEER, tarball()], FOLDER);

  const text = (path) => readFileSync(path, "utf8");
  const ratio = (ours, peer) =>
    `${ours.toFixed(1)} ms${peer ? `, ${(peer / ours).toFixed(0)}×` : ""}`;
  for (const [title, source, rounds, hasPeer] of [
    ["one prototype", PROTOTYPE, 41, true],
    ["140 KB: 367 prototypes of six parameters", levels(367, WIDE), 21, true],
    ["140 KB: 1,860 prototypes of two", prototypes(1860), 21, true],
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
