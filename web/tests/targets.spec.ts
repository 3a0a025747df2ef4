// Choosing targets and compilers, the picture on each, and the table of several.

import { expect, test } from "./explorer";

const carriers = (explorer, name) => explorer.value(name).locator(".carrier text.strong");

test("every listed target can be picked, and draws the tour", async ({ explorer, page }) => {
  const triples = await page.locator("#targets .item code").allTextContents();
  expect(triples.length).toBeGreaterThan(25);
  for (const triple of triples.filter((it) => it !== "igc")) {
    await page.getByRole("button", { name: "Target:" }).click();
    await page.locator("#targets").getByText(triple, { exact: true }).click();
    await expect(page.locator(".assumptions")).toContainText(`C for ${triple}`);
    await expect(explorer.value("b").locator(".carrier").first()).toBeVisible();
  }
});

test("any triple can be typed, and an unknown one gets the nearest", async ({ explorer, page }) => {
  await explorer.target("x86_64-w64-mingw32");
  await expect(explorer.value("p")).toContainText("address in rdx");
  await expect(page.getByRole("button", { name: "Target: x86_64-w64-mingw32" })).toBeVisible();
  await explorer.target("aarch46-linux-gnu");
  await expect(page.locator(".messages")).toContainText("aarch64-unknown-linux-gnu");
});

test("each target offers its own options, and leaves them behind", async ({ explorer, page }) => {
  await page.getByLabel("Options").fill("-DX=1");
  await page.getByLabel("Vectors").selectOption("-mavx");
  await expect(page.getByLabel("Options")).toHaveValue("-DX=1 -mavx");
  await explorer.target("RISC-V 64");
  await expect(carriers(explorer, "p")).toContainText(["fa0", "a1"]);
  await page.getByLabel("ABI", { exact: true }).selectOption("-mabi=lp64");
  await expect(carriers(explorer, "p")).toContainText(["a1", "a2"]);
  await expect(page.getByLabel("Options")).toHaveValue("-DX=1 -mabi=lp64");
});

test("gcc's answer stands beside clang's, and the list finds such functions", async ({
  explorer,
  page,
}) => {
  await explorer.example("gcc and clang");
  await expect(page.locator(".differences tr").nth(1).locator("td")).toHaveText(["xmm0", "rdi"]);
  await page.getByLabel("Compiler").selectOption("gcc 12");
  await expect(page.locator(".differences th").nth(1)).toHaveText("As gcc 12 passes it");
  await expect(carriers(explorer, "b")).toContainText(["rdi"]);
  const plain = Array.from({ length: 9 }, (_, at) => `void f${at}(int n);`).join("\n");
  await explorer.paste(`${plain}\nstruct b { float f; int : 32; }; void odd(struct b v);`);
  await explorer.button("gcc ≠ clang").click();
  await expect(page.locator(".entry code")).toHaveText(["odd"]);
});

test("Windows shows its shadow space, and an address on the stack as no copy", async ({
  explorer,
  page,
}) => {
  await explorer.example("Windows x64");
  await expect(page.locator(".frame")).toContainText("32 bytes reserved for the callee");
  await expect(page.locator(".frame .address .dashed")).toHaveCount(1);
  await expect(page.locator(".frame .address")).toContainText("address of a copy of up");
  await expect(page.locator(".frame .slot")).toContainText(["n, 8 bytes"]);
  await explorer.paste("void log(int level, ...);");
  await page.getByLabel("Call", { exact: true }).fill("log(int, double)");
  await expect(carriers(explorer, "#2")).toHaveCount(2);
});

test("Arm shows back-filling and a split value", async ({ explorer, page }) => {
  await explorer.example("back-filling");
  const vfp = page.locator(".frame .register.sse");
  await expect(vfp.locator("title")).toHaveText(["s0: a", "s1: c", "d1: b"]);
  const [single, , double] = await vfp.evaluateAll((all) => all.map((it) => it.getBBox().width));
  expect(double).toBeGreaterThan(2 * single);
  await expect(carriers(explorer, "r")).toContainText(["r2", "r3", "stack+0"]);
  await explorer.value("c").getByRole("button", { name: "Why?" }).click();
  await expect(explorer.value("c").locator(".steps")).toContainText("AAPCS32");
});

test("the other targets show what is their own", async ({ explorer, page }) => {
  await explorer.example("AArch64: a register");
  await expect(carriers(explorer, "c")).toContainText(["v0", "v1", "v2", "v3"]);
  await expect(explorer.value("result")).toContainText("address in x8");
  await explorer.example("who pops");
  await expect(page.locator(".frame")).toContainText("the callee pops all 16 bytes");
  await expect(page.locator(".facts")).toContainText("@16");
  await explorer.example("WebAssembly: the");
  await expect(page.locator(".facts")).toContainText("(func (param i32 f64 i32 i32))");
  await explorer.target("IBM Z");
  await explorer.paste("struct S { short s; };\nvoid f(int, int, int, int, int, struct S last);");
  await expect(page.locator(".frame .slot")).toContainText("last, the last 2 of 8 bytes");
  await expect(explorer.value("last")).toContainText("stack+166");
});

test("Targets sets values against targets, and leads to each answer", async ({
  explorer,
  page,
}) => {
  await explorer.view("Targets");
  await expect(explorer.verdict).toHaveText("1 function on 8 targets.");
  const row = (name) => page.getByRole("row", { name }).locator(".chip");
  await expect(row("x86-64 Linux")).toHaveText(["address in rdi", "xmm0", "rsi", "stack+0"]);
  await expect(row("AArch64 macOS")).toHaveText(["address in x8", "x0", "x1", "address in x2"]);

  await page.getByRole("button", { name: "Target:" }).click();
  await page.locator("#targets").getByText("IBM Z Linux").click();
  await page.locator("#targets").getByText("i686-unknown-linux-gnu").click();
  await page.keyboard.press("Escape");
  await expect(row("x86 Linux")).toHaveCount(0);
  await explorer.button("Why").click();
  await expect(page.locator(".reason")).toHaveCount(24);

  expect(await explorer.copied("Copy for review")).toContain("1 function on 8 targets");
  await explorer.visit(await explorer.copied("Share"));
  await page.getByRole("row", { name: "IBM Z" }).getByRole("button").click();
  await expect(explorer.value("p")).toContainText("address in r3");
});

test("Targets caps a long list, and says why a target has no answer", async ({
  explorer,
  page,
}) => {
  await explorer.paste(Array.from({ length: 30 }, (_, at) => `void f${at}(int n);`).join("\n"));
  await explorer.view("Targets");
  await expect(page.locator(".card")).toHaveCount(12);
  await explorer.button("Show more").click();
  await expect(page.locator(".card")).toHaveCount(24);
  await page.getByRole("searchbox").fill("F17");
  await page.getByLabel("Options").fill("-mavx");
  await expect(page.getByRole("row", { name: "AArch64 Linux" })).toContainText("-mavx");
});
