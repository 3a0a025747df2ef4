// Trunk's last step. Bundles the scripts and styles around the two WebAssembly modules, moves all
// of it into a folder named after its hash, and weighs a first visit.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync } from "node:zlib";
import { buildSync } from "esbuild";

const BUDGET = 600_000;
const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; " +
  "img-src 'self' data:; connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'";

const web = fileURLToPath(new URL("..", import.meta.url));
const site = process.env.TRUNK_STAGING_DIR ?? "";
const isRelease = process.env.TRUNK_PROFILE === "release";
const assets = join(site, "assets");

/** @type {(options: import("esbuild").BuildOptions) => void} */
function bundle(options) {
  buildSync({ absWorkingDir: web, bundle: true, minify: isRelease, target: "es2022", ...options });
}

const modules = { page: join(site, "eightbyte-web"), engine: join(site, "eightbyte-js") };
bundle({
  entryPoints: { main: "host/main.ts", worker: "host/worker.ts", style: "styles/index.css" },
  alias: { "eightbyte:page": `${modules.page}.js`, "eightbyte:engine": `${modules.engine}.js` },
  format: "esm",
  outdir: assets,
});
for (const [name, built] of Object.entries(modules)) {
  fs.renameSync(`${built}_bg.wasm`, join(assets, `${name}.wasm`));
  fs.rmSync(`${built}.js`);
}
fs.copyFileSync(join(web, "icon.svg"), join(assets, "icon.svg"));

let page = fs.readFileSync(join(site, "index.html"), "utf8");
const names = fs.readdirSync(assets).sort();
const hash = createHash("sha256").update(page);
for (const name of names) hash.update(fs.readFileSync(join(assets, name)));
const release = hash.digest("hex").slice(0, 12);
fs.renameSync(assets, join(site, release));
page = page.replaceAll("assets/", `${release}/`);

// A debug build has neither the policy nor a service worker, so that Trunk can reload it.
if (isRelease) {
  page = page
    .replace("<html", `<html data-release="${release}"`)
    .replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${POLICY}">\n<title>`);
}
fs.writeFileSync(join(site, "index.html"), page);

if (isRelease) {
  const files = names.map((name) => `${release}/${name}`);
  bundle({
    entryPoints: ["host/offline.ts"],
    define: { RELEASE: JSON.stringify(release), FILES: JSON.stringify(files) },
    outfile: join(site, "offline.js"),
  });
  let total = 0;
  for (const file of ["index.html", "offline.js", ...files]) {
    const size = brotliCompressSync(fs.readFileSync(join(site, file))).length;
    console.log(`${(size / 1000).toFixed(1).padStart(7)} KB  ${file}`);
    total += size;
  }
  console.log(`${(total / 1000).toFixed(1).padStart(7)} KB  a first visit, under brotli`);
  if (total > BUDGET) throw new Error(`a first visit is over the budget of ${BUDGET / 1000} KB`);
}
