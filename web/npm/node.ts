// The package in Node. Nothing here is asynchronous, so `require` can load it too, and nothing
// touches `fetch` or `Response`, whose first use takes longer than starting the engine does.

import { initSync as startEngine } from "eightbyte:full";
import { inspect as read, initSync as startInspect } from "eightbyte:inspect";
import { readFileSync } from "node:fs";

const module = (name: string): Buffer<ArrayBuffer> => readFileSync(new URL(name, import.meta.url));

startEngine({ module: module("engine_full.wasm") });

export * from "./engine";

let hasInspect = false;

export async function inspect(bytes: Uint8Array): Promise<unknown> {
  if (!hasInspect) startInspect({ module: module("inspect.wasm") });
  hasInspect = true;
  return read(bytes);
}
