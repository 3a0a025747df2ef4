// Writes target/corpus from the links among the test fixtures.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { inflateSync } from "node:zlib";

const fixture = (name) => readFileSync(`../tests/fixtures/${name}`, "utf8").trim();
const links = [fixture("link-v1.txt"), ...Object.values(JSON.parse(fixture("links.json")))];
const contents = links.map((link) => inflateSync(Buffer.from(link.slice(4), "base64url")));

mkdirSync("target/corpus", { recursive: true });
for (const [at, seed] of [...links, ...contents].entries()) {
  writeFileSync(`target/corpus/seed-${at}`, seed);
}
