// Writes corpus/TARGET/ from the project's examples, fixtures and tests, and corpus/TARGET.dict
// from the words in the readers' source.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const LONGEST = 4096;
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const paths = execFileSync("git", ["ls-files"], { encoding: "utf8" }).split("\n");
const texts = (pattern) =>
  paths.filter((path) => pattern.test(path)).map((path) => readFileSync(path, "utf8"));

/** The string literals of a Rust file, near enough. */
function literals(rust) {
  const escapes = { n: "\n", r: "\r", t: "\t", "\n": "" };
  const found = rust.matchAll(/'\\?.'|\/\/.*|r(#*)"([^]*?)"\1|"((?:[^"\\]|\\[^])*)"/g);
  const unescaped = (text) => text.replace(/\\([^])/g, (_, next) => escapes[next] ?? next);
  return [...found].map(([, , raw, plain = ""]) => raw ?? unescaped(plain));
}

/** A long file is cut at blank lines. */
function pieces(text) {
  const cut = [""];
  for (const paragraph of text.split(/(?<=\n\n)/)) {
    if (cut.at(-1).length + paragraph.length > LONGEST / 2) cut.push("");
    cut.push(cut.pop() + paragraph);
  }
  return cut;
}

const hash = (contents) => createHash("sha1").update(contents).digest();

/** With the two bytes that choose a target and an option. */
const withChoice = (text) => Buffer.concat([hash(text).subarray(0, 1), Buffer.from(`\0${text}`)]);

const pairs = (all) => all.map((text, at) => `${text}\f${all[at + 1] ?? text}`);

function write(target, seeds, sources, moreWords) {
  mkdirSync(`fuzz/corpus/${target}`, { recursive: true });
  for (const seed of seeds.filter(({ length }) => length <= LONGEST)) {
    writeFileSync(`fuzz/corpus/${target}/${hash(seed).toString("hex")}`, seed);
  }
  const known = texts(sources).flatMap(literals).filter((text) => !/[a-z] (a|is|the) /.test(text));
  const words = [...known.join(" ").matchAll(/[-#]?[\w.]{2,40}/g)].map(([word]) => word);
  const limits = [31n, 32n, 48n, 63n, 64n].flatMap((bits) => [2n ** bits - 1n, 2n ** bits]);
  const lines = [...new Set([...words, ...moreWords, ...limits])].map((word) => `"${word}"\n`);
  writeFileSync(`fuzz/corpus/${target}.dict`, lines.join(""));
}

const files = texts(/^(crates|web\/(examples|scripts))\/.*\.(h|hpp|c|cpp|ll|patch)$/);
const inTests = texts(/^crates\/.*\/tests\/.*\.rs$/).flatMap(literals);
const all = [...files.flatMap(pieces), ...inTests];
const isIr = (text) => /\b(define|declare|global) .*[@%]|= type /.test(text);
const ir = all.filter(isIr);
const c = all.filter((text) => !isIr(text) && /[;}]\s*$|^#\w/.test(text));

const besideModule = paths.filter((path) => /^(crates|web\/examples).*\/(plan\w*|modes)\.json$/.test(path));
const plans = besideModule.map((path) => JSON.stringify(JSON.parse(readFileSync(path, "utf8"))));
const planned = texts(/\/(planned|modes)\.ll$/).flatMap((module) =>
  plans.map((plan) => `${module}\f${plan}`),
);

const file = (name, text) => ({ name, text });
const options = ["-DN=1", "-Iinclude", "-mavx", "-march=x86-64-v3", "-std=c++17"];
const request = (source) => ({ source, options, calls: ["f(int)"], files: [file("a/b.h", "")] });
const jobs = texts(/^web\/examples\/.*\.(h|hpp|ll|patch)$/).flatMap((text) => [
  { explain: { request: { ...request(text), llvm: 22 }, targets: ["arm64-apple-macosx14.0"] } },
  { diff: { old: request(""), new: request(text), targets: ["x86_64-pc-windows-msvc19.33.0"] } },
  { check: { inputs: [file("a.h", text)], settings: { target: "riscv64gc-linux-gnu" } } },
  { link: { files: [file("a.ll", text)] } },
  { wasm: { wasm: { functions: [{ name: "f", type: { params: ["i32"], results: [] } }] } } },
]);

const WASM_SOURCE = "int g(int, ...); static int n; double f(double x) { return x + g(n++, &n); }";
const compile = ["--target=wasm32", "-nostdlib", "-xc", "-", "-o", "-"];
const wasm = [["-c"], ["-Wl,--no-entry,--export-all,--allow-undefined"]].map((mode) =>
  execFileSync("clang-22", [...compile, ...mode], { input: WASM_SOURCE }),
);

const C_WORDS = ["::", "...", "##", "[[", "]]", "__attribute__((", "\\x0a#define ", "\\x0a#if "];
const withPairs = (seeds) => [...seeds, ...pairs(seeds)].map(withChoice);
write("c", withPairs(c), /^crates\/c\/src\/(lex|names|parse|preprocess\/pragma)/, C_WORDS);
write("ir", withPairs(ir), /^crates\/ir\/src\//, [" x ", "<{", "}>", "...", "%0", "!0", "#0"]);
write("plan", [...planned, ...ir].map(withChoice), /^crates\/\w+\/src\/(plan|given)\.rs/, []);
write("request", jobs.map((job) => JSON.stringify(job)), /src\/(target\/|settings)/, ["null"]);
write("wasm", wasm, /^crates\/inspect\/src\//, []);
