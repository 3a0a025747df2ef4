// What the embed's scripts hand to each other. Classic scripts have no imports, so it is kept on
// the window, under a key that no host's name can clash with.

import type { Mount } from "./element";

interface Shared {
  /** The address of the release's folder. */
  release?: string;
  mount?: Mount;
}

const KEY = Symbol.for("eightbyte");
const holder = window as { [KEY]?: Shared };
holder[KEY] ??= {};

export const shared: Shared = holder[KEY];
