// Packs the npm package from the modules that are built: `node package.mjs VERSION SCHEMA FOLDER`.

import { execSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { compile } from "json-schema-to-typescript";
import { bindings, bundle, copyModule, web } from "./build.mjs";

const [version = "", schemaFile = "", destination = ""] = process.argv.slice(2);

const MANIFEST = {
  name: "eightbyte",
  version,
  description: "Shows how C arguments and results travel, and rewrites LLVM IR to match",
  keywords: ["abi", "calling-convention", "ffi", "llvm", "webassembly"],
  license: "MIT OR Apache-2.0",
  type: "module",
  engines: { node: ">=20" },
  types: "./index.d.ts",
  exports: {
    ".": { types: "./index.d.ts", node: "./node.js", default: "./browser.js" },
    "./element": { types: "./element.d.ts", default: "./element.js" },
    "./package.json": "./package.json",
  },
};

/** @type {(schema: string) => Promise<string>} */
async function declarations(schema) {
  // A default beside a reference would come out as `Mode & string`.
  const { definitions } = JSON.parse(schema, (key, value) =>
    key === "default" && typeof value === "string" ? undefined : value,
  );
  const each = Object.keys(definitions).map((name) => ({ $ref: `#/definitions/${name}` }));
  const text = await compile({ definitions, anyOf: each }, "All", {
    additionalProperties: false,
    bannerComment: "// Generated from the Rust types.",
  });
  // The compiler wants one type that names the others.
  return text.replace(/export type All =[^;]*;\n/, "");
}

const folder = fs.mkdtempSync(join(tmpdir(), "eightbyte-"));
/** @type {import("esbuild").BuildOptions} */
const common = { alias: { "eightbyte:full": bindings("fast") }, format: "esm", outdir: folder };
bundle({
  ...common,
  entryPoints: ["npm/browser.ts", "npm/element.ts"],
  splitting: true,
  loader: { ".css": "text" },
});
bundle({ ...common, entryPoints: ["npm/node.ts"], platform: "node" });
copyModule("full", folder, "fast");
copyModule("inspect", folder);

const written = {
  "package.json": `${JSON.stringify(MANIFEST, null, 2)}\n`,
  "types.d.ts": await declarations(fs.readFileSync(schemaFile, "utf8")),
  "element.d.ts": "export {};\n",
};
const copied = {
  "index.d.ts": "npm/index.d.ts",
  "README.md": "../docs/javascript.md",
  "LICENSE-MIT": "../LICENSE-MIT",
  "LICENSE-APACHE": "../LICENSE-APACHE",
};
for (const [name, text] of Object.entries(written)) fs.writeFileSync(join(folder, name), text);
for (const [name, from] of Object.entries(copied)) {
  fs.copyFileSync(join(web, from), join(folder, name));
}

const tarball = execSync("npm pack --silent", { cwd: folder, encoding: "utf8" }).trim();
fs.copyFileSync(join(folder, tarball), resolve(destination, tarball));
fs.rmSync(folder, { recursive: true });
console.log(join(destination, tarball));
