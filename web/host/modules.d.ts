// The two WebAssembly modules. Their requests, queries and views are defined once, in Rust, and
// pass through the TypeScript unopened.

declare module "eightbyte:engine" {
  export default function init(options: { module_or_path: URL }): Promise<unknown>;
  export function targets(): unknown;
  export class Session {
    constructor(request: object);
    view(query: object): unknown;
    ll(): string | undefined;
    html(): string | undefined;
    free(): void;
  }
}

declare module "eightbyte:page" {
  export default function init(options: { module_or_path: URL }): Promise<unknown>;
  export function start(host: object): void;
}
