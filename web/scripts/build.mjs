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

/** @type {(module: keyof typeof MODULES, folder: string) => void} */
export function copyModule(module, folder) {
  copyFileSync(join(built, `${module}_bg.wasm`), join(folder, MODULES[module]));
}

/** @type {(options: import("esbuild").BuildOptions) => void} */
export function bundle(options) {
  const bindings = Object.keys(MODULES).map((name) => [
    `eightbyte:${name}`,
    join(built, `${name}.js`),
  ]);
  buildSync({
    absWorkingDir: web,
    bundle: true,
    minify: isRelease,
    target: "es2022",
    ...options,
    alias: { ...Object.fromEntries(bindings), ...options.alias },
  });
}
