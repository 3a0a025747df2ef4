// The functions' types. Those of the data, in types.d.ts, are generated from the Rust ones.

import type * as data from "./types.js";

export type * from "./types.js";

/** The supported targets. The first is the default. */
export function targets(): data.TargetInfo[];

/** What `eightbyte explain --format json` prints; with `why`, in detail. */
export function explain(request: data.Request, why?: boolean): data.Report;

/** For each function, a table of its values against these targets. */
export function compare(request: data.Request, targets: string[], why?: boolean): data.Comparison[];

/** IR that follows the C convention. */
export function lower(request: data.Request): data.Lowered;

/** Every function's plan, as the text of a file that a request's `plan` takes. */
export function plans(request: data.Request): string;

/** What `eightbyte link` writes, and the attributes in it whose type changed. */
export function link(request: data.LinkRequest): data.Linked;

/** What `eightbyte diff --format json` prints, with one entry for each target. */
export function diff(request: data.DiffRequest): data.Diff[];

/** What `eightbyte check --format json` prints. */
export function check(request: data.CheckRequest): data.Check;

/** A review comment, with `link` at its foot. */
export function markdown(job: data.Job, link?: string): string | undefined;

/** A figure for documentation, as HTML that needs no script. */
export function figure(request: data.Request, options?: data.FigureOptions): data.Figure;

/** The functions that a `.wasm` file imports and exports. Its reader is loaded on first use. */
export function inspect(bytes: Uint8Array): Promise<data.WasmModule>;

/** The report on a `.wasm` file, from what `inspect` found in it. */
export function explainWasm(module: data.WasmModule): data.Report;

/** One input, kept so that it can be shown a screenful at a time. */
export class Session {
  constructor(request: data.Request);
  view(query: data.Query): data.View;
  /** The rewritten IR. */
  ll(): string | undefined;
  /** The rewritten IR as a page, with its slots highlighted. */
  html(): string | undefined;
  /** Gives its memory back now, rather than when it is collected. */
  free(): void;
}
