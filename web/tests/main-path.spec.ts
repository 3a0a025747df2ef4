import { execFileSync } from "node:child_process";
import { expect, test } from "./explorer";

const IR = `%pair = type { float, float, i64 }
%big = type { i64, i64, i64 }
declare %big @g(%pair %p, %big %b)
define %big @f(%pair %p, %big %b) {
  %r = call %big @g(%pair %p, %big %b)
  ret %big %r
}
`;

test("opens on an example with INTEGER, SSE, sret and byval", async ({ explorer }) => {
  await expect(explorer.value("p").locator(".class text")).toHaveText(["SSE", "INTEGER"]);
  await expect(explorer.value("result").locator(".badge")).toHaveText("sret");
  await expect(explorer.value("b").locator(".badge")).toHaveText("byval");
});

test("paste C, then IR, and download a module that LLVM accepts", async ({ explorer, page }) => {
  await explorer.paste("struct S { int n; float x, y; };\nvoid draw(struct S s);");
  await expect(explorer.value("s").locator(".class text")).toHaveText(["INTEGER", "SSE"]);
  await expect(explorer.value("s").locator(".carrier")).toContainText(["rdi", "xmm0"]);
  await expect(explorer.listing.locator("mark.coercion")).toHaveText(["i64 %s.0", "float %s.1"]);

  await explorer.paste(IR);
  await expect(page.locator(".assumptions")).toContainText("LLVM IR for x86_64-unknown-linux-gnu");
  await expect(explorer.value("p").locator(".class text")).toHaveText(["SSE", "INTEGER"]);
  for (const kind of ["sret", "byval", "coercion"]) {
    await expect(explorer.listing.locator(`mark.${kind}`).first()).toBeVisible();
  }
  const module = await explorer.download(".ll");
  expect(module).toMatch(/define void @f\(ptr .*sret\(%big\).*<2 x float> .*byval\(%big\)/);
  execFileSync("llvm-as-22", ["-o", "/dev/null"], { input: module });
});

test("an error is marked, and the rest is still answered", async ({ explorer, page }) => {
  await explorer.paste("// é😀\nint good(double x);\nint bad(mystery m);\n");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("mystery m");
  await expect(page.getByRole("list", { name: "Messages" })).toContainText("mystery");
  await page.getByRole("button", { name: "good" }).click();
  await expect(explorer.value("x")).toContainText("xmm0");
});

test("a link opens what was shared", async ({ explorer, page }) => {
  await explorer.paste("void shared(float f);");
  await explorer.button("Share").click();
  await expect.poll(() => page.evaluate(() => location.hash)).toMatch(/^#v1=/);
  const fragment = await page.evaluate(() => location.hash);
  await page.evaluate(() => localStorage.clear());
  await page.goto("about:blank");
  await explorer.open(fragment);
  await expect(explorer.prototype).toHaveText("void shared(float f)");
});
