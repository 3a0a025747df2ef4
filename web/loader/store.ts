// Keeps a module for offline use when it is first fetched. The service worker cannot do that by
// itself, since on a first visit it may start only after the download.

/** False while Trunk serves a build that reloads, which has no service worker. */
declare const WORKS_OFFLINE: boolean;

/** A release's cache is named by this and its hash. Copies of the site may share an origin. */
export function cachePrefix(home: string): string {
  return `eightbyte ${home} `;
}

async function store(url: URL, response: Response): Promise<void> {
  const release = url.pathname.split("/").at(-2);
  const cache = await caches.open(cachePrefix(new URL("..", url).href) + release);
  await ((await cache.match(url)) ? response.body?.cancel() : cache.put(url, response));
}

export async function fetchAndStore(url: URL): Promise<Response> {
  const response = await fetch(url);
  const isLeftToServiceWorker = url.pathname.endsWith("/engine.wasm");
  // Storage may be full, or absent on a plain HTTP host. The page then works online only.
  if (WORKS_OFFLINE && response.ok && !isLeftToServiceWorker)
    store(url, response.clone()).catch(() => {});
  return response;
}
