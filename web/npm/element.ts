// `eightbyte/element`: defines <eightbyte-explorer>, with the engine in the page itself.

import { defineElement, type Mount } from "../embed/element";

async function load(): Promise<Mount> {
  const [{ View }, { drawHere }] = await Promise.all([
    import("../embed/view"),
    import("../embed/draw"),
  ]);
  return (element) => new View(element, drawHere);
}

// A server that renders the page imports this too.
if (globalThis.customElements) defineElement(load);
