// Runs the engine off the main thread, and keeps the large texts.

import type { Review } from "eightbyte:full";
import { DownloadError, describe } from "../loader/errors";
import { type Engine, loadFull, loadInspect, type Session, withEngine } from "../loader/modules";
import { fetchAndStore } from "../loader/store";
import * as jobs from "./jobs";
import type { Errand, Export, FromWorker, Includes, Input, Queries, ToWorker } from "./protocol";

type Full = Awaited<ReturnType<typeof loadFull>>;

const TYPES: Record<Export["format"], string> = {
  ll: "text/plain",
  html: "text/html",
  plans: "application/json",
  markdown: "text/markdown",
};

const LOOKS_LIKE_IR = /^(define|declare|target) /m;

let engine: Engine | undefined;
let input: Input | undefined;
let includes: Includes = { files: [], oldFiles: [] };
let request: jobs.Request | undefined;
/** What the input came to: a session in Explore, and a review in the other views. */
let session: Session | undefined;
let review: Review | undefined;
/** The page has heard that the last download is over. */
let isAnnounced = false;
let hasWarned = false;

function post(message: FromWorker): void {
  self.postMessage(message);
}

function forget(): void {
  const stale = [session, review];
  session = review = undefined;
  try {
    for (const kept of stale) kept?.free();
  } catch {
    // The lean engine may have stopped midway. The full one then takes over, with its own memory.
  }
}

/** Ending the worker now would only start the download again, so the page is told to wait. */
function download(url: URL): Promise<Response> {
  isAnnounced = false;
  post({ kind: "loading" });
  return fetchAndStore(url);
}

function adopt<E extends Engine>(given: E): E {
  if (given !== engine) forget();
  if (!isAnnounced) post({ kind: "ready", targets: given.targets() });
  engine = given;
  isAnnounced = true;
  return given;
}

async function full(): Promise<Full> {
  return adopt(await loadFull(download));
}

/** Runs `job` on the lean engine's session, or on the full one's if that is not enough. */
async function withSession<T>(input: Input, job: (session: Session) => T): Promise<T> {
  request ??= await jobs.request(input, includes);
  return withEngine((given) => {
    const { Session } = adopt(given);
    session ??= new Session(request);
    return job(session);
  }, download);
}

/**
 * Text with an error may be C++, which only the full engine can tell. Without a network, what is
 * being typed is still answered, as C.
 */
async function viewAsBestCan(input: Input, query: object): Promise<unknown> {
  const view = (): Promise<unknown> => withSession(input, (it) => it.view(query));
  return view().catch(async (error: unknown) => {
    const mayBeC = request && !request.language && !LOOKS_LIKE_IR.test(request.source);
    if (!(error instanceof DownloadError && request && mayBeC)) throw error;
    request = { ...request, language: "c" };
    const shown = await view();
    if (!hasWarned) post({ kind: "notice", text: `${error.message}, so this is read as C.` });
    hasWarned = true;
    return shown;
  });
}

async function reviewed(input: Input): Promise<Review> {
  const { Review } = await full();
  review ??= new Review(await jobs.job(input, includes));
  return review;
}

async function show(input: Input, queries: Queries): Promise<void> {
  if (input.work.view === "explore") {
    post({ kind: "view", shown: await viewAsBestCan(input, queries.view) });
  } else {
    post({ kind: "sheet", shown: (await reviewed(input)).sheet(queries.sheet) });
  }
}

async function exported(input: Input, wanted: Export): Promise<string | undefined> {
  const { format } = wanted;
  if (input.work.view !== "explore") {
    const outcome = await reviewed(input);
    return wanted.format === "markdown" ? outcome.markdown(wanted.link) : outcome.ll();
  }
  if (format === "ll" || format === "html") return withSession(input, (it) => it[format]());
  const { markdown, plans } = await full();
  return wanted.format === "markdown"
    ? markdown(await jobs.job(input, includes, wanted.function), wanted.link)
    : plans(await jobs.request(input, includes));
}

async function run(errand: Errand): Promise<unknown> {
  if (errand.kind === "inspect") {
    const { inspect } = await loadInspect(download);
    return inspect(new Uint8Array(await errand.file.arrayBuffer()));
  }
  const text = input && (await exported(input, errand));
  return text === undefined ? undefined : new Blob([text], { type: TYPES[errand.format] });
}

async function handle(message: ToWorker): Promise<void> {
  if (message.kind === "view") {
    if (message.input) {
      forget();
      request = undefined;
    }
    input = message.input ?? input;
    includes = input?.includes ?? includes;
    return input && show(input, message.queries);
  }
  try {
    post({ kind: "done", result: await run(message) });
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    post({ kind: "done", failure: describe(error) });
  }
  if (engine) adopt(engine);
}

function crash(error: unknown): void {
  post({ kind: "crash", message: describe(error) });
}

let queue = withEngine((given) => void adopt(given), download).catch(crash);

self.onmessage = (event: MessageEvent<ToWorker>): void => {
  queue = queue.then(() => handle(event.data)).catch(crash);
};
