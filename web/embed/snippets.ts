// The two pieces of HTML that the page's Share dialog offers.

import { encode } from "../host/link";
import type { Workspace } from "../host/workspace";
import { elementMarkup, entries, escaped, type Looks } from "./markup";

export type { Looks };

export interface Snippets {
  element: string;
  iframe: string;
}

/** Until the host's `embed.js`, if it has one, gives the frame its true height. */
const FRAME_HEIGHT = 520;

/** `site` is any address of the page. Throws a `LinkError` if the texts are too long for a link. */
export async function snippets(
  workspace: Workspace,
  site: string,
  looks: Looks = {},
): Promise<Snippets> {
  const address = (file: string): string => escaped(new URL(file, site).href);
  const fragment = [
    await encode(workspace),
    ...entries(looks).map(([name, value]) => (value ? `${name}=${value}` : name)),
  ];
  const script = `<script src="${address("embed.js")}" async></script>`;
  return {
    element: `${script}\n${await elementMarkup(workspace, entries(looks))}`,
    iframe:
      `<iframe src="${address(`embed.html${fragment.join("&")}`)}" title="Eightbyte figure" ` +
      `width="100%" height="${FRAME_HEIGHT}" loading="lazy" style="border: 0"></iframe>`,
  };
}
