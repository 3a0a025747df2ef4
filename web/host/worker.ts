// Runs the engine off the main thread, and keeps the large texts.

import { type Engine, type Session, withEngine } from "../loader/modules";
import { fetchAndStore } from "../loader/store";
import type { ExportFormat, FromWorker, Input, SourceFile, ToWorker } from "./protocol";

const TYPES: Record<ExportFormat, string> = {
  ll: "text/plain",
  html: "text/html",
};

let engine: Engine | undefined;
let request: object | undefined;
let session: Session | undefined;
let files: SourceFile[] = [];

function post(message: FromWorker): void {
  self.postMessage(message);
}

function forgetSession(): void {
  session?.free();
  session = undefined;
}

/** Ending the worker now would only start the download again, so the page is told to wait. */
function download(url: URL): Promise<Response> {
  post({ kind: "loading" });
  return fetchAndStore(url);
}

/** Runs `job`, and again on the full engine if the lean one is not enough. */
function run<T>(job: (engine: Engine) => T): Promise<T> {
  return withEngine((given) => {
    if (given !== engine) {
      forgetSession();
      engine = given;
      post({ kind: "ready", targets: given.targets() });
    }
    return job(given);
  }, download);
}

function withSession<T>(job: (session: Session) => T): Promise<T | undefined> {
  return run(({ Session }) => {
    session ??= request && new Session(request);
    return session && job(session);
  });
}

async function read(input: Input): Promise<void> {
  files = input.files ?? files;
  const source = typeof input.source === "string" ? input.source : await input.source.text();
  const header = input.header.trim() ? { name: "prototypes.h", text: input.header } : undefined;
  forgetSession();
  request = { ...input.request, source, header, files };
}

async function handle(message: ToWorker): Promise<void> {
  if (message.kind === "view") {
    if (message.input) await read(message.input);
    post({ kind: "view", view: await withSession((session) => session.view(message.query)) });
  } else {
    const { format } = message;
    const text = await withSession((session) => session[format]());
    const blob = text === undefined ? undefined : new Blob([text], { type: TYPES[format] });
    post({ kind: "export", blob });
  }
}

function crash(error: unknown): void {
  post({ kind: "crash", message: error instanceof Error ? error.message : String(error) });
}

let queue = run(() => {}).catch(crash);

self.onmessage = (event: MessageEvent<ToWorker>): void => {
  queue = queue.then(() => handle(event.data)).catch(crash);
};
