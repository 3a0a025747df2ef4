// What the site's build and the npm package's share.

import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

export const web = fileURLToPath(new URL("..", import.meta.url));
export const isRelease = process.env.TRUNK_PROFILE === "release";

/** Where `cargo xtask modules` writes. */
const built = join(web, "../target/site/modules", isRelease ? "release" : "debug");

/** Each module, and the name under which ../loader/modules.ts looks for it. */
export const MODULES = { lean: "engine.wasm", full: "engine_full.wasm", inspect: "inspect.wasm" };

/** What the bindings import as `eightbyte:tape`. */
const TAPE = join(web, "loader/tape.mjs");

/** @type {(build: string) => string} */
export const bindings = (build) => join(built, `${build}.js`);

/** @type {(module: keyof typeof MODULES, folder: string, build?: string) => void} */
export function copyModule(module, folder, build = module) {
  copyFileSync(join(built, `${build}_bg.wasm`), join(folder, MODULES[module]));
}

/** @type {(options: import("esbuild").BuildOptions) => void} */
export function bundle(options) {
  const modules = Object.keys(MODULES).map((name) => [`eightbyte:${name}`, bindings(name)]);
  buildSync({
    absWorkingDir: web,
    bundle: true,
    minify: isRelease,
    target: "es2022",
    ...options,
    alias: { ...Object.fromEntries(modules), "eightbyte:tape": TAPE, ...options.alias },
  });
}
