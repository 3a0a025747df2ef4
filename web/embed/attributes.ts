// The element's name and attributes. The loader, the iframe form and the snippets all go by these.

export const TAG = "eightbyte-explorer";

/** What to read. Each is also a field of the page's settings, under the same name. */
export const SETTINGS = [
  "target",
  "function",
  "language",
  "compiler",
  "options",
  "call",
  "assume",
  "name",
] as const;

/** How to show it. The iframe form has these after the link in its fragment. */
export const LOOKS = ["views", "theme", "editable"] as const;

export const ATTRIBUTES = [...SETTINGS, ...LOOKS, "site"];

/** What the iframe form and a host's loader tell each other. */
export type FrameMessage = { eightbyte: "measure" } | { eightbyte: "height"; height: number };
