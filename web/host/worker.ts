// Runs the engine off the main thread, and keeps the large texts.

import init, { Session, targets } from "eightbyte:engine";
import type { ExportFormat, FromWorker, Input, SourceFile, ToWorker } from "./protocol";

const TYPES: Record<ExportFormat, string> = {
  ll: "text/plain",
  html: "text/html",
};

let session: Session | undefined;
let files: SourceFile[] = [];

function post(message: FromWorker): void {
  self.postMessage(message);
}

async function read(input: Input): Promise<void> {
  files = input.files ?? files;
  const source = typeof input.source === "string" ? input.source : await input.source.text();
  const header = input.header.trim() ? { name: "prototypes.h", text: input.header } : undefined;
  session?.free();
  session = undefined;
  session = new Session({ ...input.request, source, header, files });
}

async function handle(message: ToWorker): Promise<void> {
  if (message.kind === "view") {
    if (message.input) await read(message.input);
    post({ kind: "view", view: session?.view(message.query) });
  } else {
    const { format } = message;
    const text = session?.[format]();
    const blob = text === undefined ? undefined : new Blob([text], { type: TYPES[format] });
    post({ kind: "export", blob });
  }
}

function crash(error: unknown): void {
  post({ kind: "crash", message: String(error) });
}

let queue = init({ module_or_path: new URL("engine.wasm", import.meta.url) })
  .then(() => post({ kind: "ready", targets: targets() }))
  .catch(crash);

self.onmessage = (event: MessageEvent<ToWorker>): void => {
  queue = queue.then(() => handle(event.data)).catch(crash);
};
