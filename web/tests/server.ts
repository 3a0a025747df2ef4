// A plain static host: a sub-path, no special header, and not even the right type for WebAssembly.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const DIST = fileURLToPath(new URL("../../dist", import.meta.url));
const PREFIX = "/some/where/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

export async function serve() {
  const site = { url: "", root: DIST, isDown: false, requests: [] as string[], close: () => {} };
  const server = createServer(async (request, response) => {
    if (site.isDown) return request.socket.destroy();
    const path = new URL(request.url ?? "", site.url).pathname;
    const file = path.slice(PREFIX.length) || "index.html";
    site.requests.push(request.url ?? "");
    const body =
      path.startsWith(PREFIX) && (await readFile(join(site.root, file)).catch(() => false));
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "Content-Type": type }).end(body || "");
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  site.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${PREFIX}`;
  site.close = () => {
    server.close();
    server.closeAllConnections();
  };
  return site;
}
