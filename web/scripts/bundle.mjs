// Trunk's last step. Bundles the scripts and styles around the WebAssembly modules, moves all of it
// into a folder named after its hash, and weighs a first visit.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { bundle, copyModule, isRelease, MODULES, web } from "./build.mjs";

const FIRST_VISIT_BUDGET = 600_000;
const LOADER_BUDGET = 5_000;
const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; " +
  "img-src 'self' data:; connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'";

const site = process.env.TRUNK_STAGING_DIR ?? "";
const assets = join(site, "assets");
const policy = `<meta http-equiv="Content-Security-Policy" content="${POLICY}">\n`;
/** A build that Trunk reloads can have neither the policy nor a service worker. */
const isStatic = isRelease || Boolean(process.env.EIGHTBYTE_QUICK);

/** Returns the files that a first visit fetches. */
function bundlePage() {
  const app = join(site, "eightbyte-web");
  bundle({
    entryPoints: { main: "host/main.ts", worker: "host/worker.ts", style: "styles/index.css" },
    alias: { "eightbyte:page": `${app}.js`, "@lezer/common": "./host/no-parser.js" },
    define: { WORKS_OFFLINE: String(isStatic) },
    format: "esm",
    outdir: assets,
  });
  fs.renameSync(`${app}_bg.wasm`, join(assets, "page.wasm"));
  fs.rmSync(`${app}.js`);
  fs.copyFileSync(join(web, "icon.svg"), join(assets, "icon.svg"));
  copyModule("lean", assets);
  return fs.readdirSync(assets);
}

/** @type {(path: string, scripts: string[]) => void} */
function writeFrame(path, scripts) {
  const tags = scripts.map((script) => `<script src="${script}"></script>\n`);
  const head =
    `<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n${policy}` +
    '<title>Eightbyte figure</title>\n<link rel="icon" href="data:,">\n' +
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n';
  fs.writeFileSync(path, `${head}<main></main>\n${tags.join("")}</html>\n`);
}

/** The part of the embed that belongs to a release. These are classic scripts. */
function bundleEmbed() {
  bundle({
    entryPoints: { "embed-view": "embed/main.ts", "embed-engine": "embed/engine.ts" },
    loader: { ".css": "text" },
    define: { "import.meta.url": "scriptAddress" },
    banner: { js: "{const scriptAddress = document.currentScript.src;" },
    footer: { js: "}" },
    outdir: assets,
  });
  writeFrame(join(assets, "embed-engine.html"), ["embed-engine.js"]);
}

/**
 * The files that other pages name, and whose addresses therefore never change.
 * @type {(release: string) => void}
 */
function bundleEmbedEntries(release) {
  bundle({
    entryPoints: { embed: "embed/loader.ts", "embed-frame": "embed/frame.ts" },
    define: { RELEASE: JSON.stringify(release) },
    minify: true,
    outdir: site,
  });
  writeFrame(join(site, "embed.html"), ["embed.js", "embed-frame.js"]);
  const { size } = fs.statSync(join(site, "embed.js"));
  if (size > LOADER_BUDGET) throw new Error(`embed.js has ${size} bytes, over ${LOADER_BUDGET}`);
}

/** Names the assets' folder after its hash, and returns that. */
function seal() {
  const page = fs.readFileSync(join(site, "index.html"), "utf8");
  const hash = createHash("sha256").update(page);
  for (const name of fs.readdirSync(assets).sort()) {
    hash.update(fs.readFileSync(join(assets, name)));
  }
  const release = hash.digest("hex").slice(0, 12);
  fs.renameSync(assets, join(site, release));
  const sealed = page
    .replace("<html", `<html data-release="${release}"`)
    .replace("<title>", `${policy}<title>`);
  fs.writeFileSync(
    join(site, "index.html"),
    (isStatic ? sealed : page).replaceAll("assets/", `${release}/`),
  );
  return release;
}

/** @type {(title: string, files: string[], budget?: number) => void} */
function weigh(title, files, budget = Infinity) {
  /** @type {(size: number, label: string) => void} */
  const print = (size, label) =>
    console.log(`${(size / 1000).toFixed(1).padStart(7)} KB  ${label}`);
  let total = 0;
  for (const file of files) {
    const size = brotliCompressSync(fs.readFileSync(join(site, file))).length;
    print(size, `  ${file}`);
    total += size;
  }
  print(total, `${title}, under brotli`);
  if (total > budget) throw new Error(`${title} is over the budget of ${budget / 1000} KB`);
}

const firstNames = bundlePage();
copyModule("full", assets);
copyModule("inspect", assets);
bundleEmbed();
const release = seal();
bundleEmbedEntries(release);
/** @type {(name: string) => string} */
const inRelease = (name) => `${release}/${name}`;
const firstFiles = firstNames.map(inRelease);

if (isStatic) {
  bundle({
    entryPoints: ["host/offline.ts"],
    define: { RELEASE: JSON.stringify(release), FILES: JSON.stringify(firstFiles) },
    outfile: join(site, "offline.js"),
  });
}
if (isRelease) {
  weigh("fetched on first need", [MODULES.full, MODULES.inspect].map(inRelease));
  // The service worker asks for the page once more. tests/publish-modules.spec.ts watches a real visit.
  const visit = ["index.html", ...firstFiles, "offline.js", "index.html"];
  weigh("a first visit", visit, FIRST_VISIT_BUDGET);
}
