// Cuts the lean engine down to what everyday input runs: `node trim.mjs BINDINGS MODULE`.
//
// The samples go through a copy of the module that notes each function that it enters. Every other
// function's code becomes a trap, and wasm-opt then drops what only those called. The loader answers
// a trap by running the job on the full engine, so trimming can cost a download but changes no answer.

import { readFileSync, writeFileSync } from "node:fs";
import { runSamples } from "./samples.mjs";
import { number, withCode } from "./wasm.mjs";

/** Whether these run depends on the size of an input or the fields of a request, not on its kind. */
const ALWAYS_KEPT =
  /deserialize|serde_(wasm|core::de)|hashbrown|slice::sort|vec::Vec<T,A>|drop_in_place|talc|Tape::|<&T as /;

const TAPE = new URL("../loader/tape.mjs", import.meta.url);

/** `unreachable`, `end` */
const TRAP = Buffer.of(0x00, 0x0b);

/**
 * `i32.store8` of 1 at this address. The lowest addresses are the far end of Rust's stack, which the
 * samples do not reach.
 * @type {(address: number) => Buffer}
 */
const mark = (address) => Buffer.of(0x41, 0, 0x41, 1, 0x3a, 0, ...number(address));

const [bindings = "", file = ""] = process.argv.slice(2);
const bytes = readFileSync(file);
// No package.json beside the bindings says that they are a module.
const script = readFileSync(bindings, "utf8").replace("'eightbyte:tape'", `"${TAPE}"`);
const engine = await import(`data:text/javascript,${encodeURIComponent(script)}`);
const { memory } = engine.initSync({
  module: withCode(bytes, ({ code }, index) => Buffer.concat([mark(index), code])),
});
runSamples(engine);

const entered = new Uint8Array(memory.buffer);
writeFileSync(
  file,
  withCode(bytes, ({ name, code }, index) =>
    entered[index] || ALWAYS_KEPT.test(name) ? code : TRAP,
  ),
);
