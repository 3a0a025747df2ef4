// What `cargo xtask dist` packs does the main job outside the checkout.

import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Explorer } from "./explorer";
import { IMPORTS_LOG } from "./inputs";
import {
  test as base,
  expect,
  html,
  output,
  PAIR,
  RELEASE,
  ROOT,
  recipe,
  tarball,
  writeFiles,
} from "./publish";

const WASM = IMPORTS_LOG.join();

const test = base.extend<{ outside: string }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  outside: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), "eightbyte-test-"));
    await use(folder);
    rmSync(folder, { recursive: true });
  },
});

function install(folder: string): void {
  writeFiles(folder, { "package.json": '{ "type": "module" }' });
  output(["npm", "install", "--offline", "--no-audit", tarball()], folder);
}

test("the site's archive has the page and the embed", async ({ host, outside, page, site }) => {
  output(["tar", "-xzf", join(RELEASE, "site.tar.gz")], outside);
  site.root = outside;
  const explorer = new Explorer(page, site.url);
  await explorer.open();
  await explorer.paste(PAIR);
  await expect(explorer.value("p")).toContainText("xmm0 and rdi");
  await host.open(html(recipe("embed.md", "html").replace(/https:.*\/(?=embed)/, site.url)));
  await expect(page.locator("figure")).toContainText("xmm0 and rdi");
});

test("the npm package runs in Node, and its types fit", async ({ outside }) => {
  install(outside);
  const example = recipe("javascript.md", "js");
  writeFiles(outside, {
    "example.js": example,
    "example.ts": `${example}
      import { inspect, type Mode, type Request } from "eightbyte";
      import "eightbyte/element";
      const mode: Mode | undefined = "params" in f ? f.result.mode : undefined;
      const size: number = explain({ source }).types[0].size;
      const name: string = (await inspect(new Uint8Array())).functions[0].name;
      // @ts-expect-error
      const wrong: Request = { language: "pascal" };`,
    "other.cjs": `require("eightbyte/element");
      const { check, diff, inspect } = require("eightbyte");
      const [old, text] = ["void log(int a);", "void log(double a);"];
      console.log(diff({ old: { source: old }, new: { source: text } })[0].verdict);
      inspect(Uint8Array.of(${WASM})).then((wasm) => {
        console.log(check({ inputs: [{ name: "a.h", text }, { name: "a.wasm", wasm }] }).verdict);
      });`,
  });
  expect(output(["node", "example.js"], outside)).toMatch(/^xmm0 rdi\n.*@f\(double %p.0, i32/s);
  expect(output(["node", "other.cjs"], outside)).toBe("breaking\nmismatch\n");
  const tsc = join(ROOT, "web/node_modules/.bin/tsc");
  output([tsc, "--strict", "--noEmit", "--module", "nodenext", "example.ts"], outside);

  const declared = (path: string): string[] =>
    readFileSync(path, "utf8").match(/(?<=^export (?:function|class) )(?!initSync|Review)\w+/gm) ??
    [];
  const built = [...declared(join(ROOT, "target/site/modules/full.d.ts")), "inspect"].sort();
  const list = 'console.log(Object.keys(require("eightbyte")).sort().join())';
  expect(output(["node", "--input-type=commonjs", "-e", list], outside).trim()).toBe(built.join());
  expect(declared(join(outside, "node_modules/eightbyte/index.d.ts")).sort()).toEqual(built);
});

test("the npm package runs in a browser, where the element shares its engine", async ({
  outside,
  page,
  site,
}) => {
  install(outside);
  site.root = outside;
  const script = `<script type="module">
    import "./node_modules/eightbyte/element.js";
    import { explain, inspect } from "./node_modules/eightbyte/browser.js";
    const [f] = explain({ source: ${JSON.stringify(PAIR)} }).functions;
    const [imported] = (await inspect(Uint8Array.of(${WASM}))).functions;
    document.title = f.params[0].pieces[1].register + " " + imported.name;
  </script>`;
  const element = `<eightbyte-explorer site="https://example.org/e/"><pre>${PAIR}</pre></eightbyte-explorer>`;
  writeFiles(outside, { "index.html": html(element, script) });
  await page.goto(site.url);
  await expect(page).toHaveTitle("rdi log");
  await expect(page.getByRole("link")).toHaveAttribute("href", /^https:\/\/example.org\/e\/#v1=/);
  expect(site.requests.filter((address) => address.endsWith("full.wasm"))).toHaveLength(1);
});

// This builds the last commit with full optimisation, which takes minutes.
if (process.env.EIGHTBYTE_FULL === "1") {
  test("cargo installs the command from the repository's address", async ({ outside }) => {
    test.setTimeout(1_800_000);
    const repository = pathToFileURL(ROOT).href;
    output(["cargo", "install", "--git", repository, "--root", ".", "eightbyte"], outside);
    expect(readdirSync(join(outside, "bin"))).toEqual(["eightbyte"]);
    writeFiles(outside, { "pair.h": PAIR });
    expect(output(["bin/eightbyte", "explain", "pair.h"], outside)).toContain("xmm0 [0..8], rdi");
  });
}
