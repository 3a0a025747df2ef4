// What goes wrong around the engine, and how to say it.

export class DownloadError extends Error {
  override name = "DownloadError";
}

export function describe(error: unknown): string {
  // The full engine has no traps of its own, and Rust ends in one when an allocation fails.
  if (error instanceof WebAssembly.RuntimeError) return `${error.message}; it may be out of memory`;
  return error instanceof Error ? error.message : String(error);
}
