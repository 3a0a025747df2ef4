// The app's WebAssembly module. The engine's are declared by their bindings; see ../loader.

declare module "eightbyte:page" {
  export default function init(options: { module_or_path: URL }): Promise<unknown>;
  export function start(host: object): void;
}
