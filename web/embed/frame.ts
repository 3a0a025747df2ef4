// `embed-frame.js`, the iframe form: `embed.html#v1=…&views=…&theme=…&editable` shows a share link
// as one element. All of it is in the fragment, which reaches no server.

import { decode } from "../host/link";
import { type FrameMessage, LOOKS } from "./attributes";
import { elementMarkup } from "./markup";

const main = document.querySelector("main") as HTMLElement;

async function show(): Promise<void> {
  const [link = "", ...rest] = location.hash.split("&");
  const given = new URLSearchParams(rest.join("&"));
  const looks = LOOKS.filter((name) => given.has(name));
  const theme = given.get("theme");
  document.documentElement.style.colorScheme =
    theme === "light" || theme === "dark" ? theme : "light dark";
  try {
    const workspace = await decode(link);
    main.innerHTML = await elementMarkup(
      workspace,
      looks.map((name) => [name, given.get(name) ?? ""]),
    );
  } catch (error) {
    // The page's messages go on to speak of its drafts.
    main.textContent = (error as Error).message.replace(/ Your draft.*/, "");
  }
}

function tellHeight(): void {
  const height = Math.ceil(main.getBoundingClientRect().height);
  const message: FrameMessage = { eightbyte: "height", height };
  if (height > 0) parent.postMessage(message, "*");
}

const sheet = new CSSStyleSheet();
sheet.replaceSync("body, ::part(figure) { margin: 0 } main { display: flow-root }");
document.adoptedStyleSheets = [sheet];

new ResizeObserver(tellHeight).observe(main);
addEventListener("message", ({ data }: MessageEvent<FrameMessage | null>) => {
  if (data?.eightbyte === "measure") tellHeight();
});
addEventListener("hashchange", () => void show());
void show();
