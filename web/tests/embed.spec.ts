// The element and the iframe form, in pages on another origin than the site.

import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { snippets } from "../embed/snippets";
import type { Workspace } from "../host/workspace";
import {
  expect,
  expectAccessible,
  expectScheme,
  expectToFit,
  HOSTILE,
  HOSTILE_NAME,
  html,
  PAIR,
  recipe,
  test,
} from "./publish";
import { DIST } from "./server";

const ALL_VIEWS = ["source", "table", "picture", "why", "registers", "ir"];
const INTRUSIVE = `<style>
  * { color: red !important; font: italic 30px/3 cursive !important; letter-spacing: 4px !important;
      text-transform: uppercase !important; box-sizing: content-box !important; direction: rtl; }
  svg, figure, table, textarea, details, .picture, .value, .source { display: none !important; }
  iframe, html > * > iframe { display: block !important; width: 300px !important; border: 9px solid !important; }
  p, pre, span, a { padding: 20px !important; background: lime !important; }
</style>`;

const script = (site: { url: string }): string => `<script src="${site.url}embed.js"></script>`;
const element = (source: string, attributes = ""): string =>
  `<eightbyte-explorer ${attributes}><pre>${source}</pre></eightbyte-explorer>`;
const workspace = (source: string, rest: Partial<Workspace> = {}): Workspace => ({
  version: 1,
  source,
  header: "",
  files: [],
  settings: {},
  ...rest,
});
const fetched = (site: { requests: string[] }): string[] =>
  site.requests.map((address) => address.replace(/.*\//, ""));

test("twenty embeds load one engine when they come near, and ignore the host's CSS @firefox", async ({
  host,
  page,
  site,
}) => {
  const embeds = Array.from({ length: 20 }, (_, at) => element(PAIR.replace(" f(", ` f${at}(`)));
  await host.open(html(embeds[0], script(site)));
  const figures = page.locator("figure");
  await expect(figures).toContainText("xmm0");
  const height = async (): Promise<number> => (await figures.first().boundingBox()).height;
  const plain = await height();

  site.requests.length = 0;
  const body = `<div style="height: 5000px"></div>${embeds.join("")}`;
  await host.open(html(body, script(site) + INTRUSIVE));
  await page.waitForLoadState("networkidle");
  expect(fetched(site)).toEqual(["embed.js"]);

  for (const [at, embed] of (await page.locator("eightbyte-explorer").all()).entries()) {
    await embed.scrollIntoViewIfNeeded();
    await expect(embed.locator(".prototype")).toHaveText(`struct P f${at}(struct P p)`);
  }
  expect(fetched(site).filter((name) => /\.wasm$|view|html$/.test(name))).toEqual([
    "embed-view.js",
    "embed-engine.html",
    "engine_full.wasm",
  ]);
  expect(await height()).toBeCloseTo(plain, 0);
  await expect(figures.last().locator(".prototype")).toHaveCSS("color", "rgb(27, 32, 41)");
  await expect(
    figures.last().getByRole("img", { name: "The bytes of p: xmm0, rdi" }),
  ).toBeVisible();
  expect(await page.locator("iframe").count()).toBe(0);
});

test("without JavaScript, or without the site, the text stays readable", async ({
  browser,
  host,
  page,
  site,
}) => {
  await host.open(html(element(PAIR), script(site)));
  const plain = await (await browser.newContext({ javaScriptEnabled: false })).newPage();
  await plain.goto(host.url);
  await expect(plain.getByText("struct P f(struct P p);")).toBeVisible();
  await plain.context().close();

  await page.route("**/*.wasm", (route) => route.abort());
  await page.reload();
  await expect(page.getByText("There is no figure: engine_full.wasm could not be")).toBeVisible();
  await expect(page.getByText("struct P f(struct P p);")).toBeVisible();
});

test("attributes choose the views, the function, the target and the theme", async ({
  host,
  page,
  site,
}) => {
  const source =
    "\n    #define T long\n    void a(T v);\n      void b(struct { T l, m; } v, N n);\n  ";
  const attributes = `function="b" views="source table" options="-DN='unsigned char'" theme="dark"`;
  await host.open(html(element(source, attributes), script(site)));
  const [embed, figure] = [page.locator("eightbyte-explorer"), page.locator("figure")];
  const set = (name: string, value: string) =>
    embed.evaluate((own, pair) => own.setAttribute(pair[0], pair[1]), [name, value]);
  await expect(figure.getByRole("row").nth(2)).toContainText("rdx, zero-extended");
  expect(await figure.locator(".source").textContent()).toMatch(/^#define T long\nvoid a.*\n {2}v/);
  await expect(figure.locator("svg, textarea")).toHaveCount(0);
  await expectScheme(figure, "dark");

  await set("target", "x86_64-linux-gnu, x86_64-linux-gnux32");
  await expect(figure.getByRole("row").nth(2)).toHaveText(/x32.*rdi.*rsi/);
  await page.emulateMedia({ colorScheme: "dark" });
  await set("theme", "page");
  await expectScheme(figure, "light");
  await page.addStyleTag({ content: "html { color-scheme: dark }" });
  await expectScheme(figure, "dark");
  await page.emulateMedia({ colorScheme: "light" });
  await set("theme", "auto");
  await expectScheme(figure, "light");

  await set("views", "pie");
  await expect(embed.getByText(/There is no figure: .*`pie`.*`picture`/)).toBeVisible();
  await set("views", "why");
  await set("target", "z80");
  await expect(figure.locator(".messages")).toContainText("z80");
});

test("an edit redraws it, and reaches neither the host's keys nor its address or storage", async ({
  host,
  page,
  site,
}) => {
  const spy = `<script>heard = []; for (const type of ["keydown", "keypress", "keyup"])
    document.addEventListener(type, (event) => heard.push(event.key), true)</script>`;
  await host.open(html(element(PAIR, "editable function=f"), spy + script(site)));
  const [figure, source] = [page.locator("figure"), page.getByRole("textbox", { name: "Source" })];
  await expect(source).toHaveValue(PAIR);
  const entries = await page.evaluate(() => history.length);

  await source.fill("void g(struct Missing m);");
  await expect(figure.locator(".messages")).toContainText("error, line 1:");
  const { height } = await source.boundingBox();
  await source.fill("");
  await source.pressSequentially("void g(\n\nfloat x);");
  await source.press("ArrowLeft");
  await expect(figure.getByRole("img", { name: "The bytes of x: xmm0" })).toBeVisible();
  await expect(source).toBeFocused();
  expect((await source.boundingBox()).height).toBe(height + 40);

  await figure.getByRole("button", { name: "Reset" }).click();
  await expect(figure.locator(".prototype")).toHaveText("struct P f(struct P p)");
  const traces = await page.evaluate(async () => [
    globalThis.heard,
    location.href,
    history.length,
    localStorage.length + sessionStorage.length + document.cookie.length,
    [await indexedDB.databases(), await caches.keys()].flat(),
    await navigator.serviceWorker.getRegistrations(),
  ]);
  expect(traces).toEqual([[], host.url, entries, 0, [], []]);
  expect([...site.requests, ...host.requests].filter((address) => /\?/.test(address))).toEqual([]);
});

test("it survives single-page navigation", async ({ host, page, site }) => {
  await host.open(html(element(PAIR), script(site)));
  const prototype = page.locator(".prototype");
  await expect(prototype).toContainText("f(");
  // A router replaces the body and runs its scripts again; a framework reuses and moves elements.
  await page.evaluate((markup) => {
    history.pushState(null, "", "deeper/page");
    document.body = document.createElement("body");
    document.body.append(document.createRange().createContextualFragment(markup));
  }, script(site) + element("void second(int a);"));
  await expect(prototype).toContainText("second");
  await page.evaluate(() => {
    const embed = document.querySelector("eightbyte-explorer");
    embed.querySelector("pre").firstChild.nodeValue = "void third(int a);";
    document.body.appendChild(document.createElement("div")).append(embed);
  });
  await expect(prototype).toContainText("third");
  expect(fetched(site).filter((name) => name.endsWith(".wasm"))).toHaveLength(1);
});

test("it opens in the explorer with the reader's edits", async ({ host, page, site }) => {
  const attributes = `editable function="g" target="x86_64-apple-macosx" options="-mavx"`;
  await host.open(html(element("void g(int a);", attributes), script(site)));
  await page.getByRole("textbox").fill("void f(void); void g(double größe);");
  await expect(page.locator(".prototype")).toContainText("größe");
  const opening = page.context().waitForEvent("page");
  await page.getByRole("link", { name: "Open in the explorer" }).click();
  const explorer = await opening;
  await expect(explorer.locator(".function > h2")).toHaveText("void g(double größe)");
  await expect(explorer.locator(".assumptions")).toContainText("x86_64-apple-macosx -mavx");
});

test("it works on the site's own origin, and under a strict policy on either", async ({
  host,
  page,
  site,
}) => {
  const policy = (rules: string): string =>
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; ${rules}">`;
  const { origin } = new URL(site.url);
  const example = recipe("embed.md", "html");
  const at = (url: string): string => example.replace("https://example.org/eightbyte/", url);
  await host.open(html(at(site.url), policy(`script-src ${origin}; frame-src ${origin}`)));
  await expectScheme(page.locator("figure"), "light");

  cpSync(DIST, join(host.folder, "copy"), { recursive: true });
  const own = policy("script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'");
  await host.open(html(at("copy/").replace(" async", ' type="module"'), own));
  await expectScheme(page.locator("figure"), "light");
  expect(page.frames()).toHaveLength(1);
});

test("a cached loader finds a new release", async ({ host, page, site }, info) => {
  const old = readFileSync(join(DIST, "embed.js"), "utf8");
  const release = /data-release="(\w+)"/.exec(readFileSync(join(DIST, "index.html"), "utf8"))[1];
  site.root = info.outputPath("next");
  cpSync(DIST, site.root, { recursive: true });
  renameSync(join(site.root, release), join(site.root, "next"));
  writeFileSync(join(site.root, "embed.js"), old.replaceAll(release, "next"));
  await page.route("**/embed.js", (route) => route.fulfill({ body: old }));
  await host.open(html(element(PAIR), script(site)));
  await expect(page.locator("figure")).toContainText("xmm0");
});

test("both snippets show the workspace, and the loader sizes the iframe @firefox", async ({
  host,
  page,
  site,
}) => {
  const shared = workspace("%u = type { double }\n\n\ndeclare void @second(%u %v)\n", {
    header: '#include "u.h"\nvoid second(union u v);',
    files: [{ name: "u.h", text: "union u { double d; int i; };" }],
    settings: { function: "second", assume: "naive", options: "", target: null, compare: true },
  });
  const both = await snippets(shared, `${site.url}#v1=other`, { views: ["table"], theme: "dark" });
  expect(both.element).not.toMatch(/\n\s*\n/);
  await host.open(html(both.iframe + both.element));
  const inFrame = page.frameLocator("iframe").locator("figure");
  for (const figure of [page.locator("figure"), inFrame]) {
    await expect(figure.getByRole("cell").nth(2)).toContainText("rdi");
    await expectScheme(figure, "dark");
  }
  const height = Math.ceil((await inFrame.boundingBox()).height);
  await expect(page.locator("iframe")).toHaveCSS("height", `${height}px`);

  await host.open(html(both.iframe.replace("#v1=", "#v1=x")));
  await expect(page.frameLocator("iframe").getByText("This link is damaged")).toBeVisible();
});

test("a snippet keeps the plan", async ({ host, page, site }) => {
  const plan = '{ "version": 1, "functions": { "f": { "params": ["byval"] } } }';
  const planned = workspace("declare void @f({ i32, i32 } %v)", { plan });
  await host.open(html((await snippets(planned, site.url, { views: ["ir"] })).element));
  await expect(page.locator("mark")).toContainText("byval");
});

test("hostile names stay text", async ({ host, page, site }) => {
  const hostile = workspace(HOSTILE, { settings: { name: '"><script>alert(1)</script>.ll' } });
  const both = await snippets(hostile, site.url, { views: ALL_VIEWS, editable: true });
  await host.open(html(both.iframe + both.element));
  for (const scope of [page, page.frameLocator("iframe")]) {
    await expect(scope.locator(".prototype")).toContainText(HOSTILE_NAME);
    await expect(scope.getByRole("textbox")).toHaveValue(HOSTILE);
    await expect(scope.locator("img, figure script")).toHaveCount(0);
  }
});

for (const [theme, width] of [
  ["light", 1100],
  ["dark", 375],
] as const) {
  test(`axe finds nothing, and all fits, in the ${theme} theme at ${width} pixels`, async ({
    host,
    page,
    site,
  }) => {
    await page.setViewportSize({ width, height: 3000 });
    const long = "a_name_of_sixty_characters_".repeat(3).slice(0, 60);
    const source = `// A comment.\nstruct B { long a, b, c; };\n${PAIR}
      struct B ${long}(struct B ${long}, short s, struct Missing m);\nstruct B g(struct B ${long}, short s);`;
    const attributes = `editable theme="${theme}" views="${ALL_VIEWS}"`;
    await host.open(html(element(source, attributes), script(site)));
    await page.getByText("Step by step").first().click();
    await expectToFit(page.locator("figure"));
    await expectAccessible(page, "main");
  });
}
