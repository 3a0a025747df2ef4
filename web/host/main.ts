// Starts the page.

import init, { start } from "eightbyte:page";
import { Host } from "./host";
import { enableSplitters } from "./splitter";

enableSplitters();
const host = new Host();
await init({ module_or_path: new URL("page.wasm", import.meta.url) });
start(host);

// Only a release build has one. It is registered last, when its files are in the HTTP cache.
if (document.documentElement.dataset.release) {
  void navigator.serviceWorker?.register("offline.js").catch(() => {});
}
