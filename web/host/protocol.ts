// The messages between the page and its worker.

/** A long text travels as a blob, which costs the page no copy. */
export type Text = string | Blob;

export const C_FILE = /\.(h|hh|hpp|hxx|inc|inl|def|c|cc|cpp|cxx)$/i;

export interface SourceFile {
  name: string;
  text: string;
}

/** A file to check or to link: a text, or what `inspect` found in a `.wasm` file. */
export interface InputFile {
  name: string;
  text?: Text;
  wasm?: object;
}

/** The app's `Work`. */
export interface Work {
  view: "explore" | "targets" | "diff" | "check" | "link" | "wasm";
  request: { name?: string | null };
  targets: string[];
  oldName: string | null;
  ignoresPlan: boolean;
}

/** The files that `#include` can find. */
export interface Includes {
  files: SourceFile[];
  oldFiles: SourceFile[];
}

/** What the engine reads. The texts that the view does not use are empty. */
export interface Input {
  work: Work;
  source: Text;
  header: string;
  plan: Text;
  old: Text;
  inputs: InputFile[];
  /** Absent if they are the same as last time. */
  includes?: Includes;
}

export interface Queries {
  view: object;
  sheet: object;
}

export type Export =
  { format: "ll" | "html" | "plans" } | { format: "markdown"; link?: string; function?: string };

/** Work on the side, which leaves the view as it is. */
export type Errand = ({ kind: "export" } & Export) | { kind: "inspect"; file: Blob };

export type ToWorker = { kind: "view"; input?: Input; queries: Queries } | Errand;

export type FromWorker =
  | { kind: "loading" }
  | { kind: "ready"; targets: unknown }
  | { kind: "view" | "sheet"; shown: unknown }
  | { kind: "done"; result?: unknown; failure?: string }
  | { kind: "notice"; text: string }
  | { kind: "crash"; message: string };
