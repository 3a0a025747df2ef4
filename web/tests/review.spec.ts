// Diff, Check, and what can be taken from the page into a review or a document.

import { readFileSync } from "node:fs";
import { expect, test } from "./explorer";

/** Imports `env.len` as (i32, i32) -> i32. */
const WASM = Buffer.from("0061736d0100000001070160027f7f017f020b0103656e76036c656e0000", "hex");
const HEADER = "struct P { int x, y; };\nint len(struct P p);\n";

const addressIn = (comment) => /https?:[^\s)>]+#v1=[\w-]+/.exec(comment)[0];

test("Diff says what moved and which edit moved it", async ({ explorer, page }) => {
  await explorer.example("break our ABI");
  await expect(explorer.verdict).toContainText("Breaking change");
  const card = explorer.card("length");
  await expect(card.locator(".moved")).toContainText(/p: xmm0 → rdi.*n: rdi → rsi/);
  await expect(explorer.card("clear").locator(".badge")).toHaveText("added");
  await card.locator(".line.new").getByRole("button").click();
  await page.keyboard.type("// ");
  await expect(explorer.verdict).toContainText("Compatible");

  await page.reload();
  await expect(explorer.verdict).toContainText("Compatible");
  await expect(explorer.editor("Old version")).toContainText("int count(void);");
});

test("Diff starts from the text on screen, a hunk or two files", async ({ explorer }) => {
  await explorer.view("Diff");
  await explorer.button("Start with both the same").click();
  await expect(explorer.verdict).toContainText("No change");
  await explorer.paste("@@ -1 +1 @@\r\n-void f(int n);\r\n+void f(double n);\r\n");
  await expect(explorer.card("f").locator(".moved")).toContainText("rdi → xmm0");
  await explorer.openFiles({
    "new.h": "void kept(void);",
    "old.h": "void kept(void), gone(void);",
  });
  await expect(explorer.card("gone").locator(".badge")).toHaveText("removed");
});

test("Diff on several targets, and its comment's link opens the same view", async ({
  explorer,
  page,
}) => {
  await explorer.example("A patch");
  await expect(explorer.verdict).toHaveText("Breaking change on 3 of 3 targets.");
  const comment = await explorer.copied("Copy for review");
  expect(comment).toContain("```diff");
  await explorer.visit(addressIn(comment));
  await expect(page.getByRole("row", { name: "AArch64 macOS" }).first()).toContainText("v0");
});

test("Check holds IR against a header, and follows an edit", async ({ explorer }) => {
  await explorer.example("this IR match");
  await expect(explorer.card("distance").locator(".badge")).toHaveText("mismatch");
  await expect(explorer.card("find").locator(".badge")).toHaveText("agree");
  await expect(explorer.card("no counterpart")).toContainText("flush");
  await explorer.card("distance").getByRole("button", { name: "binding.ll" }).click();
  await explorer.paste("declare i32 @distance(i64, i32)", explorer.editor("Chosen file"));
  await expect(explorer.card("distance").locator(".badge")).toHaveText("agree");
  await explorer.visit(addressIn(await explorer.copied("Copy for review")));
  await expect(explorer.card("distance").locator(".badge")).toHaveText("agree");
});

test("a .wasm file is listed and checked, and only then is its reader fetched", async ({
  explorer,
  page,
  site,
}) => {
  await explorer.example(".wasm file match");
  await expect(explorer.card("distance").locator(".badge")).toHaveText("mismatch");
  expect(site.requests.join()).not.toContain("inspect");

  await explorer.example("A tour");
  await explorer.openFiles({ "plugin.wasm": WASM });
  await expect(page.getByRole("row", { name: "env.len" })).toContainText("(param i32 i32)");
  await explorer.openFiles({ "api.h": HEADER });
  await expect(explorer.card("len").locator(".badge")).toHaveText("mismatch");
  await page.reload();
  await expect(explorer.card("len").locator(".badge")).toHaveText("mismatch");

  await explorer.openFiles({ "cut.wasm": WASM.subarray(0, 14) });
  await expect(page.locator(".notice")).toContainText("cut.wasm: this is no valid WebAssembly");
});

test("names stay text in every view", async ({ explorer, page }) => {
  const name = "<img src=x><b>`";
  const ir = (type) => `%"${name}" = type { ${type} }\ndeclare void @"${name}"(${type})\n`;
  await explorer.paste(ir("i64"));
  for (const view of ["Targets", "Diff", "Check"]) {
    await explorer.view(view);
    if (view === "Diff") await explorer.paste(ir("double"), explorer.editor("Old version"));
    if (view === "Check") await explorer.openFiles({ "<b>.ll": ir("i64"), "b.ll": ir("double") });
    await expect(page.locator(".card h2").first()).toContainText(name);
    await expect(page.locator(".sheet :is(img, b)")).toHaveCount(0);
  }
});

test("Explore gives a review comment and both embeds", async ({ explorer, page }) => {
  const comment = await explorer.copied("Copy for review");
  expect(comment).toMatch(/\| .*`p`.*xmm0, rsi/);
  await explorer.button("Share").click();
  expect(await explorer.copied("Copy the element")).toMatch(/embed\.js[\s\S]+<pre>[\s\S]+struct P/);
  expect(await explorer.copied("Copy the iframe")).toMatch(/<iframe src="[^"]+embed\.html#v1=/);
  await explorer.visit(addressIn(comment));
  await expect(page.locator(".function > h2")).toContainText("struct Big f(");
});

test("the links that the command writes open whole", async ({ explorer, page }) => {
  const links = JSON.parse(readFileSync(new URL("fixtures/links.json", import.meta.url), "utf8"));
  await explorer.visit(explorer.url + links.targets);
  await expect(explorer.verdict).toHaveText("1 function on 2 targets.");
  await explorer.visit(explorer.url + links.diff);
  await expect(explorer.card("len").locator(".moved")).toContainText("rdi → xmm0");
  await explorer.visit(explorer.url + links.check);
  await expect(explorer.card("len").locator(".badge")).toHaveText("mismatch");
  await expect(page.locator(".notice")).toHaveCount(0);
});
