// The package in a browser or a worker. Importing it fetches the engine, so that calls need no `await`.

import { loadFull, loadInspect } from "../loader/modules";

await loadFull();

export * from "./engine";

export async function inspect(bytes: Uint8Array): Promise<unknown> {
  return (await loadInspect()).inspect(bytes);
}
