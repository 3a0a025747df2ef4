// The stored form of everything that the user has entered. Links and drafts both hold it.

import type { InputFile, SourceFile, Text } from "./protocol";

/** Format 1. What a release has stored must open in every later one: migrate, never reinterpret. */
export interface Workspace {
  version: 1;
  /** In a diff, the new version. */
  source: Text;
  header: string;
  files: SourceFile[];
  plan?: Text;
  /** A diff's old version, and the files that it includes. */
  old?: Text;
  oldFiles?: SourceFile[];
  /** The files to check or to link. */
  inputs?: InputFile[];
  /** The page's `Settings`, which Rust reads. */
  settings: object;
}

const DEEPEST = 16;
/** The text is read once for each. */
const MOST_TARGETS = 64;

export function blank(source: Text, settings: object): Workspace {
  return { version: 1, source, header: "", files: [], settings };
}

export function asString(text: Text): Promise<string> {
  return typeof text === "string" ? Promise.resolve(text) : text.text();
}

function allFiles({ files, oldFiles = [], inputs = [] }: Workspace): InputFile[] {
  return [...files, ...oldFiles, ...inputs];
}

function allTexts(workspace: Workspace): Text[] {
  const { source, header, plan = "", old = "" } = workspace;
  const inFiles = allFiles(workspace).flatMap(({ name, text = "" }) => [name, text]);
  return [source, header, plan, old, ...inFiles];
}

export function size(workspace: Workspace): number {
  const length = (text: Text): number => (typeof text === "string" ? text.length : text.size);
  return allTexts(workspace).reduce((sum, text) => sum + length(text), 0);
}

/** Whether JSON can hold it as it is. */
export function hasOnlyStrings(workspace: Workspace): boolean {
  return allTexts(workspace).every((text) => typeof text === "string");
}

export async function toJson(workspace: Workspace): Promise<string> {
  const strings = new Map<unknown, string>();
  for (const text of allTexts(workspace)) {
    if (typeof text !== "string") strings.set(text, await text.text());
  }
  return JSON.stringify(workspace, (_, value: unknown) => strings.get(value) ?? value);
}

/** `JSON.stringify` runs out of stack on what is nested very deeply. */
function isShallow(value: unknown, depth = DEEPEST): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((part) => isShallow(part, depth - 1));
}

export function isWorkspace(value: unknown): value is Workspace {
  const own = (value ?? {}) as Workspace;
  const { version, source, header, files, oldFiles = [], inputs = [], settings } = own;
  const isFile = (file: SourceFile): boolean => typeof file?.text === "string";
  return (
    version === 1 &&
    source !== undefined &&
    typeof header === "string" &&
    [files, oldFiles].every((list) => Array.isArray(list) && list.every(isFile)) &&
    Array.isArray(inputs) &&
    allFiles(own).every((file) => typeof file?.name === "string") &&
    allTexts(own).every((text) => typeof text === "string" || text instanceof Blob) &&
    typeof settings === "object" &&
    settings !== null &&
    ((settings as { targets?: unknown[] }).targets?.length ?? 0) <= MOST_TARGETS &&
    isShallow(value)
  );
}
