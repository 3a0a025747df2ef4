// The stored form of everything that the user has entered. Links and drafts both hold it.

import type { SourceFile } from "./protocol";

/** Format 1. What a release has stored must open in every later one: migrate, never reinterpret. */
export interface Workspace {
  version: 1;
  source: string | Blob;
  header: string;
  files: SourceFile[];
  /** The page's `Settings`, which Rust reads. */
  settings: object;
}

export function blank(source: string, settings: object): Workspace {
  return { version: 1, source, header: "", files: [], settings };
}

export function sourceText({ source }: Workspace): Promise<string> {
  return typeof source === "string" ? Promise.resolve(source) : source.text();
}

export function size({ source, header, files }: Workspace): number {
  const own = typeof source === "string" ? source.length : source.size;
  return files.reduce(
    (sum, file) => sum + file.name.length + file.text.length,
    own + header.length,
  );
}

export function isWorkspace(value: unknown): value is Workspace {
  const { version, source, header, files, settings } = (value ?? {}) as Partial<Workspace>;
  return (
    version === 1 &&
    (typeof source === "string" || source instanceof Blob) &&
    typeof header === "string" &&
    Array.isArray(files) &&
    files.every((file) => typeof file?.name === "string" && typeof file.text === "string") &&
    typeof settings === "object" &&
    settings !== null
  );
}
