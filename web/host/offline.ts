// The service worker. A release's files live in a folder named after their hash, so they never
// change and come from the cache. The page itself comes from the network when there is one, and
// that is how a new release arrives.

declare const RELEASE: string;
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
/** Several copies of the site may share an origin. */
const PREFIX = `eightbyte ${HOME} `;
const SLOW_NETWORK_MS = 3000;

async function install(): Promise<void> {
  const cache = await caches.open(PREFIX + RELEASE);
  await cache.addAll([new Request("index.html", { cache: "no-cache" }), ...FILES]);
  await scope.skipWaiting();
}

/** The release before stays, for tabs that still run it. */
async function activate(): Promise<void> {
  const names = await caches.keys();
  const older = names.filter((name) => name.startsWith(PREFIX) && name !== PREFIX + RELEASE);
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
  } else if (request.method === "GET") {
    event.respondWith(caches.match(request).then((stored) => stored ?? fetch(request)));
  }
});

export {};
