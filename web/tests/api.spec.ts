// Each function of the npm package, in Node. Where the command prints the same, it is the judge.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "@playwright/test";
import type * as Api from "../npm/index";
import { deepTexts, IMPORTS_LOG, prototypes } from "./inputs";
import { output, PAIR, run, tarball, writeFiles } from "./publish";

const [LINUX, WINDOWS] = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc"];

let folder: string;
let api: typeof Api;

test.beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "eightbyte-test-"));
  output(["tar", "-xzf", tarball()], folder);
  api = await import(pathToFileURL(join(folder, "package/node.js")).href);
});

test.afterAll(() => rmSync(folder, { recursive: true }));

function command(line: string, files: Record<string, string>): string {
  writeFiles(folder, files);
  return run(["eightbyte", ...line.split(" ")], folder).stdout;
}

test("explain, lower and plans give what the command does", () => {
  const request = { name: "a.h", source: PAIR };
  const printed = (line: string): string => command(line, { "a.h": PAIR });
  expect(api.explain(request)).toEqual(JSON.parse(printed("explain a.h --format json")));
  const detailed = JSON.parse(printed("explain a.h --format json --why"));
  expect(api.explain(request, true)).toEqual(detailed);
  expect(api.lower(request)).toEqual({ text: printed("lower a.h"), diagnostics: [] });

  const source = "declare void @f({ double, i32 })";
  const plan = { name: "plan.json", text: api.plans({ source }) };
  expect(api.lower({ source, plan }).text).toContain("@f(double, i32)");
});

test("large numbers, other scripts and thousands of names arrive as JSON has them", () => {
  const sizes = ["(1L << 29) - 1", "1L << 29", "1L << 40"];
  const large = sizes.map(
    (size, at) => `struct L${at} { char a[${size}]; }; void l${at}(struct L${at} *);`,
  );
  const source = `void 𐐀é(int 漢, int b);\n${large.join("\n")}\n${prototypes(3000)}`;
  const report = api.explain({ name: "a.h", source });
  expect(report.functions[0].name).toBe("𐐀é");
  expect(report.types.slice(0, 3).map(({ size }) => size)).toEqual([2 ** 29 - 1, 2 ** 29, 2 ** 40]);
  const printed = JSON.parse(command("explain a.h --format json", { "a.h": source }));
  expect(isDeepStrictEqual(report, printed)).toBe(true);
});

test("an error is a message whose span counts UTF-16 units, and a wrong shape throws", () => {
  const source = "/* é😀 */ void f(mystery m);";
  for (const { diagnostics } of [api.explain({ source }), api.lower({ source })]) {
    const [{ span }] = diagnostics;
    expect(source.slice(span.start, span.end)).toBe("mystery m");
  }
  expect(api.lower({ source }).text).toBeNull();
  expect(() => api.explain({ source: 7 } as never)).toThrow("expected a string");
});

test("compare has a column for each target, and says why one has no answer", () => {
  const [{ name, values, targets }] = api.compare({ source: PAIR }, [LINUX, WINDOWS, "pdp11"]);
  expect([name, ...values.map(({ title }) => title)]).toEqual(["f", "result", "p"]);
  expect(targets.map(({ cells }) => cells.map(({ places }) => places))).toEqual([
    ["xmm0, rax", "xmm0, rdi"],
    ["address in rcx", "address in rdx"],
    [],
  ]);
  expect(targets[2].error).toContain("pdp11");
  expect(api.compare({ source: PAIR }, [LINUX], true)[0].targets[0].cells[1].why).toContain("xmm0");
});

test("link marks the attributes that changed, and names both sides of a clash", () => {
  const module = (name: string, type: string): { name: string; text: string } => ({
    name: `${name}.ll`,
    text: `%T = type { ${type} }\ndefine void @${name}(ptr sret(%T) %out) { ; é😀\n  ret void\n}\n`,
  });
  const [a, b] = [module("a", "i8"), module("b", "i64")];
  const { text, marks } = api.link({ files: [a, b] });
  expect(text).toBe(command("link a.ll b.ll", { "a.ll": a.text, "b.ll": b.text }));
  expect(marks).toMatchObject([{ file: 1, old: "%T", new: "%T.0", change: "renamed" }]);
  expect(text.slice(marks[0].start, marks[0].end)).toBe("sret(%T.0)");

  const clash = api.link({ files: [a, { ...a, name: "again.ll" }] });
  expect(clash.text).toBeUndefined();
  expect(clash.diagnostics.map(({ file }) => file).sort()).toEqual(["a.ll", "again.ll"]);
});

test("diff gives what the command does, for each target", () => {
  const files = { "old.h": PAIR, "new.h": PAIR.replace("int y", "float y") };
  const [old, next] = Object.entries(files).map(([name, source]) => ({ name, source }));
  const request = { old, new: next, targets: [LINUX, WINDOWS] };
  const line = `diff old.h new.h --target ${LINUX} --target ${WINDOWS}`;
  const diffs = api.diff(request);
  expect(diffs).toEqual(JSON.parse(command(`${line} --format json`, files)));
  expect(diffs.map(({ verdict }) => verdict)).toEqual(["breaking", "breaking"]);
  expect(api.markdown({ diff: request })).toBe(command(`${line} --format markdown`, files));
});

test("check gives what the command does", () => {
  const files = { "a.h": PAIR, "a.ll": "declare { double, i32 } @f(double, double)" };
  const checked = api.check({
    inputs: Object.entries(files).map(([name, text]) => ({ name, text })),
  });
  expect(checked).toEqual(JSON.parse(command("check a.h a.ll --format json", files)));
  expect(checked.verdict).toBe("mismatch");
});

test("explainWasm lists what inspect found, and inspect refuses a module that is cut short", async () => {
  for (const length of [0, 6, 12, IMPORTS_LOG.length - 1]) {
    await expect(api.inspect(IMPORTS_LOG.subarray(0, length))).rejects.toThrow("WebAssembly");
  }
  expect(api.explainWasm(await api.inspect(IMPORTS_LOG)).functions).toMatchObject([
    { name: "log", wasm_type: { params: ["i32"], results: [] } },
  ]);
});

test("nesting up to the limits and past them fits WebAssembly's stack", () => {
  for (const depth of [25, 60, 120, 195, 5000]) {
    for (const [name, source] of Object.entries(deepTexts(depth))) {
      const request = { name, source, stubs: true };
      const { functions, diagnostics } = api.explain(request, true);
      const isAnswered = functions.some((own) => "params" in own && /\bf$/.test(own.name));
      expect(isAnswered || (depth > 25 && diagnostics.length > 0), `${name}, ${depth}`).toBe(true);
      expect(api.lower(request).text !== null || !isAnswered, `${name}, ${depth}`).toBe(true);
      expect(api.diff({ old: request, new: request })[0].verdict).not.toBe("breaking");
    }
  }
});
