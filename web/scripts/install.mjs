// Installs the packages if the lock file has changed since they were last installed.

import { execSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const web = fileURLToPath(new URL("..", import.meta.url));

/** @type {(path: string) => number} */
const changed = (path) => statSync(web + path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) {
  execSync("npm ci", { cwd: web, stdio: "inherit" });
}
