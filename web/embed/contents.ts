// Reads an element: its texts from its `<pre>`s, and the rest from its attributes.

import type { Workspace } from "../host/workspace";
import { SETTINGS } from "./attributes";
import type { Job } from "./draw";

/** A whole header would make a figure many screens long. */
const MOST_FUNCTIONS = 12;

export interface Texts {
  source: string;
  header: string;
  plan: string;
  files: { name: string; text: string }[];
}

type Settings = Partial<Record<(typeof SETTINGS)[number], string>>;

/** Without what highlighters add, the blank lines around it, and the indentation of the HTML. */
function textOf(block: Element): string {
  const copy = (block.querySelector("code") ?? block).cloneNode(true) as Element;
  for (const extra of copy.querySelectorAll("button, .linenos")) extra.remove();
  for (const end of copy.querySelectorAll("br")) end.replaceWith("\n");
  const text = (copy.textContent ?? "").replace(/^\s*\n/, "").trimEnd();
  const lines = text.split(/\r\n?|\n/);
  const indents = lines.map((line) => line.search(/[^ \t]/)).filter((indent) => indent >= 0);
  const common = indents.reduce((least, indent) => Math.min(least, indent), text.length);
  return lines.map((line) => line.slice(common)).join("\n");
}

export function texts(element: HTMLElement): Texts {
  const textAt = (selector: string): string => {
    const block = element.querySelector(selector);
    return block ? textOf(block) : "";
  };
  const files = [...element.querySelectorAll<HTMLElement>("pre[data-file]")];
  return {
    source: textAt("pre:not([data-header], [data-plan], [data-file])"),
    header: textAt("pre[data-header]"),
    plan: textAt("pre[data-plan]"),
    files: files.map((file) => ({ name: file.dataset.file ?? "", text: textOf(file) })),
  };
}

export function settings(element: HTMLElement): Settings {
  const given = SETTINGS.map((name) => [name, element.getAttribute(name)?.trim()]);
  return Object.fromEntries(given.filter(([, value]) => value));
}

export function isEditable(element: HTMLElement): boolean {
  return (element.getAttribute("editable") ?? "false") !== "false";
}

function list(text?: string | null): string[] {
  return text?.match(/[^\s,]+/g) ?? [];
}

/** Splits at spaces outside quotes, and drops the quotes, as a shell would. */
function words(line = ""): string[] {
  const found = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return found.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

export function job(element: HTMLElement, all: Texts, set: Settings): Job {
  const { source, header, plan, files } = all;
  const { target, function: name, options, call, ...others } = set;
  const views = list(element.getAttribute("views"));
  if (views.length > 0 && isEditable(element)) views.push("source");
  return {
    request: {
      ...others,
      source,
      files,
      header: header ? { name: "prototypes.h", text: header } : undefined,
      plan: plan ? { name: "plan.json", text: plan } : undefined,
      options: words(options),
      calls: call ? [call] : [],
    },
    options: {
      targets: list(target),
      function: name,
      views,
      theme: element.getAttribute("theme") || "page",
      limit: MOST_FUNCTIONS,
    },
  };
}

/** The same, as the page stores it. */
export function workspace(all: Texts, set: Settings): Workspace {
  const targets = list(set.target);
  const several = targets.length > 1 ? { view: "targets", targets } : {};
  return { version: 1, ...all, settings: { ...set, target: targets[0], ...several } };
}
