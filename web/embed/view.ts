// What an element shows, in its shadow root: the engine's figure, a way to edit its source, and a
// link to the explorer. Until there is a figure, the element's own `<pre>` shows.

import { encode } from "../host/link";
import type { Workspace } from "../host/workspace";
import { describe } from "../loader/errors";
import { TAG } from "./attributes";
import * as contents from "./contents";
import type { Draw, Figure } from "./draw";
import type { Mounted } from "./element";
import STYLE from "./view.css";

const sheets = { own: new CSSStyleSheet(), figure: new CSSStyleSheet() };
sheets.own.replaceSync(STYLE);

// Hosts turn pages on arrow keys and open a search on letters. Nothing in an embed listens for
// keys, so they can be stopped on their way down, before any of the host's listeners on the document.
for (const type of ["keydown", "keypress", "keyup"]) {
  const isOurs = (target: EventTarget): boolean => (target as Element).localName === TAG;
  const stop = (event: Event): void => {
    if (event.composedPath().some(isOurs)) event.stopImmediatePropagation();
  };
  addEventListener(type, stop, true);
}

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

/** A text area over a `<pre>` of the same text, which gives it its size and its colours. */
class Editor {
  readonly area = make("textarea", { className: "source", spellcheck: false, rows: 1 });
  private readonly mirror = make("pre", { className: "source" });
  readonly element = make("div", { className: "editor" });

  constructor(edited: () => void) {
    this.area.setAttribute("aria-label", "Source");
    this.area.setAttribute("autocapitalize", "off");
    this.mirror.setAttribute("aria-hidden", "true");
    this.element.append(this.mirror, this.area);
    this.area.addEventListener("input", () => {
      this.mirror.textContent = `${this.area.value} `;
      edited();
    });
  }

  /** The figure's source lacks the blank space at the two ends of the text. */
  colour(source: Element): void {
    const text = this.area.value;
    const shown = source.textContent ?? "";
    const start = text.indexOf(shown);
    const coloured = [text.slice(0, start), ...source.childNodes, text.slice(start + shown.length)];
    this.mirror.replaceChildren(...(start < 0 ? [text] : coloured), " ");
  }
}

export class View implements Mounted {
  private readonly root: ShadowRoot;
  private readonly figure = make("figure");
  private readonly editor = new Editor(() => this.update());
  private readonly reset = make("button", { type: "button", textContent: "Reset" });
  private readonly hint = make("span", { textContent: "Editable" });
  private readonly link = make("a", {
    target: "_blank",
    rel: "noopener",
    textContent: "Open in the explorer",
  });
  private texts: contents.Texts;
  private state: "idle" | "drawing" | "outdated" = "idle";

  /** `site` is the explorer's address, if it is known. */
  constructor(
    private readonly element: HTMLElement,
    private readonly draw: Draw,
    private readonly site?: string,
  ) {
    this.root = element.attachShadow({ mode: "open" });
    this.root.adoptedStyleSheets = [sheets.figure, sheets.own];
    this.root.append(make("slot"));
    this.figure.part.add("figure");
    this.texts = contents.texts(element);
    this.reset.onclick = () => {
      this.editor.area.focus();
      this.restart();
    };
    // The parser may not be done with the element yet, and a router may reuse it for another text.
    const changes = { subtree: true, childList: true, characterData: true };
    new MutationObserver(() => this.reread()).observe(element, changes);
    this.restart();
  }

  /** Draws once at a time, and then again if anything has changed meanwhile. */
  update(): void {
    if (this.state !== "idle") {
      this.state = "outdated";
      return;
    }
    this.state = "drawing";
    const done = (): void => {
      const isOutdated = this.state === "outdated";
      this.state = "idle";
      if (isOutdated) this.update();
    };
    void this.redraw()
      .catch((error: unknown) => this.fail(error))
      .then(done);
  }

  private reread(): void {
    const texts = contents.texts(this.element);
    if (JSON.stringify(texts) === JSON.stringify(this.texts)) return;
    this.texts = texts;
    this.restart();
  }

  private restart(): void {
    this.editor.area.value = this.texts.source;
    this.update();
  }

  private isEdited(): boolean {
    return contents.isEditable(this.element) && this.editor.area.value !== this.texts.source;
  }

  private async redraw(): Promise<void> {
    const source = this.isEdited() ? this.editor.area.value : this.texts.source;
    const texts = { ...this.texts, source };
    const settings = contents.settings(this.element);
    // A reader who renames the chosen function cannot change the attribute.
    if (this.isEdited() && !mentions(source, settings.function ?? "")) delete settings.function;
    const [figure, address] = await Promise.all([
      this.draw(contents.job(this.element, texts, settings)),
      this.address(contents.workspace(texts, settings)),
    ]);
    this.show(figure, address);
  }

  /** There is none without a site, or for a text that is too long for a link. */
  private async address(workspace: Workspace): Promise<string | undefined> {
    const site = this.element.getAttribute("site") || this.site;
    if (!site) return undefined;
    const fragment = await encode(workspace).catch(() => undefined);
    const url = new URL(fragment ?? "", new URL(site, document.baseURI));
    return fragment && /^https?:$/.test(url.protocol) ? url.href : undefined;
  }

  private show({ html, css }: Figure, address: string | undefined): void {
    if (sheets.figure.cssRules.length === 0) sheets.figure.replaceSync(css);
    const drawn = make("template", { innerHTML: html }).content.firstElementChild as Element;
    const caption = drawn.querySelector("figcaption");
    const source = contents.isEditable(this.element) ? drawn.querySelector(".source") : null;
    if (source) {
      this.editor.colour(source);
      source.remove();
      caption?.append(this.isEdited() ? this.reset : this.hint);
    }
    if (address) caption?.append(Object.assign(this.link, { href: address }));

    // The editor stays where it is, or it would lose the focus and its history.
    const { figure, editor } = this;
    for (const part of [...figure.children]) if (!source || part !== editor.element) part.remove();
    if (source && !figure.firstChild) figure.append(editor.element);
    figure.append(...drawn.children);
    figure.className = drawn.className;
    if (!figure.parentNode) this.root.replaceChildren(figure);
  }

  /** What a reader has typed stays on show. */
  private fail(error: unknown): void {
    const cause = describe(error).replace(/^Error: /, "");
    const note = make("p", { className: "empty", textContent: `There is no figure: ${cause}.` });
    if (this.isEdited() && this.figure.parentNode) {
      while (this.editor.element.nextSibling) this.editor.element.nextSibling.remove();
      this.figure.append(note, this.reset);
    } else {
      this.root.replaceChildren(make("slot"), note);
    }
  }
}

/** Whether each word of a name, which may be qualified, stands in the text. */
function mentions(text: string, name: string): boolean {
  const words = (of: string): string[] => of.match(/[\p{L}\p{N}_$]+/gu) ?? [];
  const known = new Set(words(text));
  return words(name).every((word) => known.has(word));
}
