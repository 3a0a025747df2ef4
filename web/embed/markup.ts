// Writes a workspace as an element: the reverse of contents.ts.

import { asString, type Workspace } from "../host/workspace";
import { SETTINGS, TAG } from "./attributes";

export interface Looks {
  /** Of source, table, picture, why, registers and ir. */
  views?: string[];
  theme?: "page" | "auto" | "light" | "dark";
  editable?: boolean;
}

/**
 * A blank line would end the HTML in Markdown, and `{{` would start a template's expression, so
 * these are escaped too.
 */
export function escaped(text: string): string {
  const special = /[&<>"]|\{(?=[{%#])|\n(?=[ \t]*\n)/g;
  const NAMES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot" };
  return text
    .replace(/\r\n?/g, "\n")
    .replace(special, (found) => `&${NAMES[found] ?? `#${found.charCodeAt(0)}`};`);
}

/** The looks that are set, as attributes' names and values. */
export function entries({ views, theme, editable }: Looks): [string, string][] {
  const all: [string, string | undefined][] = [
    ["views", views?.join(",") || undefined],
    ["theme", theme],
    ["editable", editable ? "" : undefined],
  ];
  return all.filter((entry): entry is [string, string] => entry[1] !== undefined);
}

export async function elementMarkup(
  workspace: Workspace,
  looks: [string, string][],
): Promise<string> {
  const settings = { ...workspace.settings } as Record<string, unknown>;
  if (settings.view === "targets" && Array.isArray(settings.targets)) {
    settings.target = settings.targets.join(" ") || settings.target;
  }
  if (settings.compiler === "clang") delete settings.compiler;
  const appliesPlan = settings.view !== "targets" && !settings.ignoresPlan;
  const plan = appliesPlan ? await asString(workspace.plan ?? "") : "";
  const given = SETTINGS.map((name) => [name, settings[name]] as const).filter(
    (entry): entry is [(typeof SETTINGS)[number], string] =>
      typeof entry[1] === "string" && entry[1] !== "",
  );
  const attributes = [...given, ...looks].map(([name, value]) =>
    value ? ` ${name}="${escaped(value)}"` : ` ${name}`,
  );
  const pre = (marks: string, text: string): string =>
    `<pre${marks}>${escaped(text.trimEnd())}</pre>`;
  const blocks = [
    pre("", await asString(workspace.source)),
    ...(workspace.header.trim() ? [pre(" data-header", workspace.header)] : []),
    ...(plan.trim() ? [pre(" data-plan", plan)] : []),
    ...workspace.files.map(({ name, text }) => pre(` hidden data-file="${escaped(name)}"`, text)),
  ];
  return [`<${TAG}${attributes.join("")}>`, ...blocks, `</${TAG}>`].join("\n");
}
