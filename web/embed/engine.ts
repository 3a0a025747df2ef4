// `embed-engine.js`, the hidden frame's end of the bridge. It knows nothing but what it is asked,
// so it may answer any page.

import { describe } from "../loader/errors";
import type { Reply } from "./bridge";
import { drawHere, type Job } from "./draw";

addEventListener("message", ({ data, ports: [port] }: MessageEvent<Job>) => {
  if (!port) return;
  const reply = (message: Reply): void => port.postMessage(message);
  reply("received");
  drawHere(data).then(
    (figure) => reply({ figure }),
    (error: unknown) => reply({ failure: describe(error) }),
  );
});
