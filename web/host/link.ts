// Share links: `#v1=` and then the workspace as JSON, zlib-compressed, in base64url.
// A fragment is never sent to a server, and zlib's checksum tells a damaged link from a whole one.

import { isWorkspace, size, toJson, type Workspace } from "./workspace";

const LONGEST_LINK = 256 * 1024;
const LARGEST_CONTENTS = 8 * 1024 * 1024;

const TOO_LARGE_TO_SHARE =
  "This is too large for a link, which holds at most 256 KB after compression. Share a part of it.";
const OVERSIZED = "This link is too large to open. Your draft is untouched.";
const DAMAGED = "This link is damaged; it may have been cut short. Your draft is untouched.";
const NEWER = "This link was made by a newer Eightbyte. Reload to update, and open it again.";

export class LinkError extends Error {}

export function isLink(fragment: string): boolean {
  return /^#v\d/.test(fragment);
}

export async function encode(workspace: Workspace): Promise<string> {
  if (size(workspace) > LARGEST_CONTENTS) throw new LinkError(TOO_LARGE_TO_SHARE);
  const json = new Blob([await toJson(workspace)]);
  const stream = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  if (json.size > LARGEST_CONTENTS || bytes.length * (4 / 3) > LONGEST_LINK - 8) {
    throw new LinkError(TOO_LARGE_TO_SHARE);
  }
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v1=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Stops a small link from unpacking into something huge. */
function limited(): TransformStream<Uint8Array, Uint8Array> {
  let total = 0;
  return new TransformStream({
    transform(chunk, controller) {
      total += chunk.length;
      if (total > LARGEST_CONTENTS) throw new LinkError(OVERSIZED);
      controller.enqueue(chunk);
    },
  });
}

async function unpack(payload: string): Promise<unknown> {
  const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
  const packed = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("deflate"));
  const reader = stream.pipeThrough(limited()).getReader();
  const chunks: BlobPart[] = [];
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    chunks.push(part.value as BlobPart);
  }
  return JSON.parse(await new Blob(chunks).text());
}

export async function decode(fragment: string): Promise<Workspace> {
  if (fragment.length > LONGEST_LINK) throw new LinkError(OVERSIZED);
  const [, version, payload = ""] = /^#v(\d+)=(.*)$/.exec(fragment) ?? [];
  if (Number(version) > 1) throw new LinkError(NEWER);
  const workspace = await unpack(payload).catch((error: unknown) => {
    if (error instanceof LinkError) throw error;
  });
  if (!isWorkspace(workspace)) throw new LinkError(DAMAGED);
  return workspace;
}
