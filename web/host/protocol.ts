// The messages between the page and its worker.

export interface SourceFile {
  name: string;
  text: string;
}

/** What the engine reads. A long text travels as a blob, which costs the page no copy. */
export interface Input {
  request: object;
  source: string | Blob;
  header: string;
  /** Absent if they are the same as last time. */
  files?: SourceFile[];
}

export type ExportFormat = "ll" | "html";

export type ToWorker =
  { kind: "view"; input?: Input; query: object } | { kind: "export"; format: ExportFormat };

export type FromWorker =
  | { kind: "loading" }
  | { kind: "ready"; targets: unknown }
  | { kind: "view"; view: unknown }
  | { kind: "export"; blob: Blob | undefined }
  | { kind: "crash"; message: string };
