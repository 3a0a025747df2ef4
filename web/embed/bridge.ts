// Reaches the engine on another origin. A page may not fetch WebAssembly from there unless the
// server sends a header, so the engine runs in a hidden frame of its own origin. The text goes to
// that frame inside the browser, and to no server.

import type { Draw, Figure } from "./draw";

/** Each job comes with a port, on which it is first acknowledged and then answered. */
export type Reply = "received" | { figure: Figure } | { failure: string };

/** A frame that shows an error page loads like any other, and then says nothing. */
const SILENCE_MS = 10_000;

interface Frame {
  holder: HTMLElement;
  loaded: Promise<Window | null>;
}

function open(release: URL): Frame {
  const frame = Object.assign(document.createElement("iframe"), {
    src: new URL("embed-engine.html", release),
    referrerPolicy: "origin",
  });
  const loaded = new Promise<Window | null>((resolve) => {
    frame.onload = () => resolve(frame.contentWindow);
  });
  // Out of reach of the host's styles, and outside the body, which a router may replace.
  const holder = document.createElement("eightbyte-engine");
  holder.style.setProperty("display", "none", "important");
  holder.attachShadow({ mode: "closed" }).append(frame);
  document.documentElement.append(holder);
  return { holder, loaded };
}

export function drawInFrame(release: URL): Draw {
  let current: Frame | undefined;
  return async (job) => {
    if (!current?.holder.isConnected) current = open(release);
    const { holder, loaded } = current;
    const { port1, port2 } = new MessageChannel();
    (await loaded)?.postMessage(job, release.origin, [port2]);
    return new Promise<Figure>((resolve, reject) => {
      const giveUp = setTimeout(() => {
        holder.remove();
        reject(new Error(`the engine at ${release.origin} does not answer`));
      }, SILENCE_MS);
      port1.onmessage = ({ data }: MessageEvent<Reply>) => {
        if (data === "received") clearTimeout(giveUp);
        else if ("figure" in data) resolve(data.figure);
        else reject(new Error(data.failure));
      };
    }).finally(() => port1.close());
  };
}
