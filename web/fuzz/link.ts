// The fuzz target for share links. A link either opens, and then survives being shared again, or
// is refused with a LinkError.

import { strictEqual } from "node:assert";
import { deflateSync } from "node:zlib";
import { decode, encode, LinkError } from "../host/link";
import { toJson, type Workspace } from "../host/workspace";

function refused(error: unknown): undefined {
  if (!(error instanceof LinkError)) throw error;
}

/** Mutation seldom gets past zlib's checksum, so all but a fragment is packed here. */
function fragment(data: Buffer): string {
  const text = data.toString();
  return text.startsWith("#") ? text : `#v1=${deflateSync(data).toString("base64url")}`;
}

export async function fuzz(data: Buffer): Promise<void> {
  const workspace: Workspace | undefined = await decode(fragment(data)).catch(refused);
  const again = workspace && (await encode(workspace).catch(refused));
  if (workspace && again) strictEqual(await toJson(await decode(again)), await toJson(workspace));
}
