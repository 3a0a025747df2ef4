// What the lean engine has to answer by itself, asked for as the page asks: the examples, everyday.h
// and everyday.ll, and every text in the tests of the readers and the rewriter. They are all in this
// repository, so the result is the same on every machine.

import { readdirSync, readFileSync } from "node:fs";

/** @typedef {typeof import("eightbyte:lean")} Engine */

/** @type {(path: string) => string} */
const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

const TESTS = ["c/tests", "ir/tests", "engine/tests", "conformance/tests/ir"];
const SCREENFUL = { first: 0, count: 200 };
const QUERIES = [
  { focus: { cursor: 40 }, search: "a", filters: ["sret", "coerced", "stack", "disputed"] },
  { focus: { name: "f" }, compare: true },
  { seek: { after: null }, hidden: ["sret"] },
  { seek: { before: 1 } },
];
/** The page sends every field, and reading each one is code of its own. */
const UNSET = {
  request: {
    ...{ name: null, language: null, target: null, assume: null, llvm: null },
    ...{ compiler: "clang", options: [], calls: [], system: false, stubs: false },
    ...{ header: undefined, plan: undefined, files: [] },
  },
  query: {
    ...{ focus: { cursor: null, name: null, index: null }, seek: null, search: "" },
    ...{ filters: [], hidden: [], compare: false, list: SCREENFUL, rows: SCREENFUL },
  },
};
const OPTIONS = ["-mavx", "-march=x86-64-v3", "-DA=1", "-UB", "-Iinclude", "-std=c11", "-O2"];

/** @type {(engine: Engine, request: object) => void} */
function show(engine, request) {
  try {
    const session = new engine.Session({ ...UNSET.request, ...request });
    /** @type {(query: object) => { function_count: number }} */
    const view = (query) => session.view({ ...UNSET.query, ...query });
    const count = Math.min(view({}).function_count, SCREENFUL.count);
    for (let index = 0; index < count; index++) session.view({ focus: { index } });
    QUERIES.forEach(view);
    session.ll();
    session.html();
    session.free();
  } catch (error) {
    // The lean engine has traps of its own, in place of large tables.
    if (error instanceof WebAssembly.RuntimeError) return;
    if (!(error instanceof Error && error.name === "NeedsFullEngine")) throw error;
    // C with an error might be C++, which only the full engine can tell, unless it is said to be C.
    if (!("language" in request)) show(engine, { ...request, language: "c" });
  }
}

/**
 * The text whole, cut short at each token, and without each token.
 * @type {(engine: Engine, source: string) => void}
 */
function type(engine, source) {
  show(engine, { source });
  for (const { index, 0: token } of source.matchAll(/\w+|\S/g)) {
    show(engine, { source: source.slice(0, index) });
    show(engine, { source: source.slice(0, index) + source.slice(index + token.length) });
  }
}

/**
 * The C and IR files in a folder, and the strings in its Rust files that look like either.
 * @type {(folder: string) => string[]}
 */
function textsIn(folder) {
  const names = readdirSync(new URL(folder, import.meta.url), {
    recursive: true,
    encoding: "utf8",
  });
  return names.sort().flatMap((name) => {
    if (!/\.(h|ll|rs)$/.test(name)) return [];
    const text = read(`${folder}/${name}`);
    if (!name.endsWith(".rs")) return [text];
    const strings = text.matchAll(/r(#+)"(.*?)"\1|"((?:[^"\\]|\\.)*)"|'\\?"'|\/\/[^\n]*/gs);
    const all = Array.from(strings, ([, , raw, quoted = ""]) => raw ?? unescaped(quoted));
    return all.filter((string) => /;|^#|@.*\(/.test(string));
  });
}

/** @type {(quoted: string) => string} */
const unescaped = (quoted) =>
  quoted.replace(/\\(?:\n\s*|(.))/g, (_, letter = "") => (letter === "n" ? "\n" : letter));

/** @type {(engine: Engine) => void} */
export function runSamples(engine) {
  const tour = read("../examples/tour.h");
  for (const { triple } of engine.targets()) show(engine, { source: tour, target: triple });
  for (const source of textsIn("../examples")) {
    show(engine, { source, stubs: true, llvm: 14, compiler: "gcc" });
    type(engine, source);
  }
  for (const source of TESTS.flatMap((folder) => textsIn(`../../crates/${folder}`))) {
    show(engine, { source });
  }
  type(engine, read("everyday.ll"));
  for (const assume of ["naive", "lowered"]) {
    show(engine, { source: read("everyday.ll"), language: "llvm", assume });
  }
  const header = { name: "prototypes.h", text: read("../examples/union.h") };
  show(engine, { source: read("../examples/union.ll"), header });

  const everyday = read("everyday.h");
  const files = [{ name: "include/given.h", text: "#pragma once\ntypedef int given;\n" }];
  const calls = ["print(const char *, float, char)"];
  show(engine, { source: everyday, name: "everyday.h", options: OPTIONS, files, calls });
  show(engine, { source: everyday, stubs: true });
  show(engine, { source: `\ufeff${everyday.replaceAll("\n", "\r\n").repeat(20)}`, system: true });
  for (const part of everyday.split("\n\n")) type(engine, part);
  show(engine, { source: tour, options: ["-D"], calls: ["f("] });
}
