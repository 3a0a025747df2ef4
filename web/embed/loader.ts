// `embed.js`, the one script that a host page names. It and the script that it fetches are classic
// scripts, since another origin can load those from a server that sends no special headers.

import type { FrameMessage } from "./attributes";
import { defineElement, type Mount } from "./element";
import { shared } from "./shared";

declare const RELEASE: string;

/** A script of `type="module"` is not told which it is. */
const own = document.currentScript ?? document.querySelector("script[src*='embed.js']");
const site = new URL(".", (own as HTMLScriptElement).src);

function run(url: URL): Promise<unknown> {
  const script = Object.assign(document.createElement("script"), { src: url, nonce: own?.nonce });
  return new Promise((resolve, reject) => {
    script.onload = resolve;
    script.onerror = () => reject(new Error(`Eightbyte could not load ${url}`));
    document.head.append(script);
  }).finally(() => script.remove());
}

async function fetchView(): Promise<Mount> {
  const runView = (): Promise<unknown> => run(new URL("embed-view.js", shared.release));
  // A cached copy of this file may name a release that is gone. A fresh copy names the new one.
  await runView().catch(() => run(new URL(`embed.js?${Date.now()}`, site)).then(runView));
  return shared.mount as Mount;
}

let view: Promise<Mount> | undefined;

function load(): Promise<Mount> {
  view ??= fetchView().catch((error: unknown) => {
    view = undefined;
    throw error;
  });
  return view;
}

/** Gives each iframe form on this page the height that it asks for. */
function sizeFrames(): void {
  const frames = (): HTMLIFrameElement[] =>
    [...document.querySelectorAll("iframe")].filter(({ src }) => src.startsWith(site.href));
  addEventListener("message", ({ data, source }: MessageEvent<FrameMessage | null>) => {
    if (data?.eightbyte !== "height") return;
    const frame = frames().find(({ contentWindow }) => contentWindow === source);
    frame?.style.setProperty("height", `${Number(data.height)}px`);
  });
  // Those that loaded before this script did have spoken already.
  const question: FrameMessage = { eightbyte: "measure" };
  for (const frame of frames()) frame.contentWindow?.postMessage(question, "*");
}

const isFirstRun = !shared.release;
shared.release = new URL(`${RELEASE}/`, site).href;
if (isFirstRun) {
  defineElement(load);
  sizeFrames();
}
