// The service worker. A release's files live in a folder named after their hash, so they never
// change and come from the cache. The page itself comes from the network when there is one, and
// that is how a new release arrives.
//
// A first visit stores only what it uses. The full engine is stored when it is first needed, or
// else on the second visit.

import { cachePrefix } from "../loader/store";

declare const RELEASE: string;
/** What a first visit needs. */
declare const FILES: string[];

interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const scope = self as unknown as {
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
  registration: { scope: string };
};

const HOME = scope.registration.scope;
const PREFIX = cachePrefix(HOME);
const FULL_ENGINE = "engine_full.wasm";
const INSPECT = "inspect.wasm";
const SLOW_NETWORK_MS = 3000;

/** The page has just fetched most of these, and they never change, so any stored copy will do. */
async function store(files: string[]): Promise<void> {
  const cache = await caches.open(PREFIX + RELEASE);
  const add = async (file: string): Promise<void> => {
    if (!(await cache.match(file))) await cache.add(new Request(file, { cache: "force-cache" }));
  };
  await Promise.all(files.map(add));
}

async function olderCaches(): Promise<string[]> {
  const names = await caches.keys();
  return names.filter((name) => name.startsWith(PREFIX) && name !== PREFIX + RELEASE);
}

/** What worked offline in the release before has to work in this one. */
async function modulesInUse(): Promise<string[]> {
  const before = (await olderCaches()).at(-1);
  if (!before) return [];
  const stored = await (await caches.open(before)).keys();
  const had = (name: string): boolean => stored.some(({ url }) => url.endsWith(`/${name}`));
  return [FULL_ENGINE, INSPECT].filter(had).map((name) => `${RELEASE}/${name}`);
}

async function install(): Promise<void> {
  await store([...FILES, ...(await modulesInUse())]);
  await (await caches.open(PREFIX + RELEASE)).add(new Request("index.html", { cache: "no-cache" }));
  await scope.skipWaiting();
}

/** The release before stays, for tabs that still run it. */
async function activate(): Promise<void> {
  const older = await olderCaches();
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await scope.clients.claim();
}

async function page(request: Request): Promise<Response> {
  const stored = await caches.match("index.html", { cacheName: PREFIX + RELEASE });
  if (!stored) return fetch(request);
  const signal = AbortSignal.timeout(SLOW_NETWORK_MS);
  const fresh = await fetch(request.url, { cache: "no-cache", signal }).catch(() => undefined);
  // A navigation may not be answered with a redirected response, and some hosts redirect.
  return new Response((fresh?.ok ? fresh : stored).body, {
    headers: { "Content-Type": "text/html" },
  });
}

scope.addEventListener("install", (event) => event.waitUntil(install()));
scope.addEventListener("activate", (event) => event.waitUntil(activate()));
scope.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/[?#].*/, "");
  if (address === HOME || address === `${HOME}index.html`) {
    event.respondWith(page(request));
    event.waitUntil(store([`${RELEASE}/${FULL_ENGINE}`]).catch(() => {}));
  } else if (request.method === "GET") {
    event.respondWith(caches.match(request).then((stored) => stored ?? fetch(request)));
  }
});
