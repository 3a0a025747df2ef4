// The functions' types. Those of the data, in types.d.ts, are generated from the Rust ones.

import type * as data from "./types.js";

export type * from "./types.js";

/** The supported targets. The first is the default. */
export function targets(): data.TargetInfo[];

/** What `eightbyte explain --format json` prints; with `why`, in detail. */
export function explain(request: data.Request, why?: boolean): data.Report;

/** IR that follows the C convention. */
export function lower(request: data.Request): { text: string | null; diagnostics: data.Message[] };

/** A figure for documentation, as HTML that needs no script. */
export function figure(request: data.Request, options?: data.FigureOptions): data.Figure;

/** The functions that a `.wasm` file imports and exports. Its reader is loaded on first use. */
export function inspect(bytes: Uint8Array): Promise<data.WasmModule>;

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
