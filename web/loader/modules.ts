// Loads the WebAssembly modules, each once and only when it is needed. The page's worker, the embed
// and the npm package share this.
//
//   lean      everyday C and IR on x86-64 System V: what a first visit to the page needs
//   full      the whole engine, with the same functions and more
//   inspect   reads .wasm files

import * as full from "eightbyte:full";
import * as inspect from "eightbyte:inspect";
import * as lean from "eightbyte:lean";
import { DownloadError } from "./errors";

export type Engine = typeof lean | typeof full;
export type Session = lean.Session | full.Session;
export type Download = (url: URL) => Promise<Response>;

interface Bindings {
  default(options: { module_or_path: Response }): Promise<unknown>;
}

const loading = new Map<Bindings, Promise<unknown>>();

async function start(bindings: Bindings, url: URL, download: Download): Promise<void> {
  const response = await download(url).catch(() => undefined);
  if (!response?.ok) {
    const cause = response ? `the server answered ${response.status}` : "there is no connection";
    throw new DownloadError(`${url.pathname.split("/").pop()} could not be downloaded: ${cause}`);
  }
  await bindings.default({ module_or_path: response });
}

/** After a failure, the next call tries again. */
async function load<B extends Bindings>(bindings: B, url: URL, download: Download): Promise<B> {
  const started = loading.get(bindings) ?? start(bindings, url, download);
  loading.set(bindings, started);
  await started.catch((error: unknown) => {
    loading.delete(bindings);
    throw error;
  });
  return bindings;
}

// Bundlers find the files by this exact form of `new URL`.

export function loadFull(download: Download = fetch): Promise<typeof full> {
  return load(full, new URL("./engine_full.wasm", import.meta.url), download);
}

export function loadInspect(download: Download = fetch): Promise<typeof inspect> {
  return load(inspect, new URL("./inspect.wasm", import.meta.url), download);
}

/** A trap is how code that ../scripts/trim.mjs has cut says so. */
function needsFullEngine(error: unknown): boolean {
  const isTrap = error instanceof WebAssembly.RuntimeError;
  return isTrap || (error instanceof Error && error.name === "NeedsFullEngine");
}

/**
 * Runs `job` on the lean engine, and again on the full one if it asks for that. Once the full
 * engine is there, it does every job.
 */
export async function withEngine<T>(
  job: (engine: Engine) => T,
  download: Download = fetch,
): Promise<T> {
  if (!loading.has(full)) {
    try {
      return job(await load(lean, new URL("./engine.wasm", import.meta.url), download));
    } catch (error) {
      if (!needsFullEngine(error)) throw error;
    }
  }
  return job(await loadFull(download));
}
