import { expect, test } from "./explorer";

test("before and after are aligned line by line", async ({ explorer }) => {
  await explorer.example("hand-written IR");
  const call = explorer.listing.locator(".row", { hasText: "%n = call %vec3" });
  await expect(call.locator(".after")).toContainText("call { <2 x float>, float } @normalize");
  const untouched = explorer.listing.locator(".row", { hasText: "ret float %x" });
  await expect(untouched).not.toHaveClass(/changed/);
  await expect(untouched.locator("code")).toHaveText(["  ret float %x", "  ret float %x"]);
  await explorer.button("After").click();
  await expect(explorer.listing.locator(".before")).toHaveCount(0);
});

test("naive IR shows where LLVM puts a value beside where C expects it", async ({
  explorer,
  page,
}) => {
  await explorer.example("hand-written IR");
  await expect(page.getByRole("row", { name: /^v / }).getByRole("cell")).toHaveText([
    "xmm0, xmm1",
    "xmm0, xmm1, xmm2",
  ]);
  await page.getByLabel("Reading").selectOption("Lowered");
  await expect(page.locator(".assumptions")).toContainText("read as already lowered");
  await expect(explorer.value("v").locator(".carrier")).toHaveCount(3);
});

test("the second pane's prototypes say what IR cannot", async ({ explorer, page }) => {
  await explorer.example("IR cannot say");
  await expect(explorer.value("c").locator(".carrier")).toContainText("rdi");
  await expect(explorer.listing).toContainText("i8 zeroext %slot");
  await page.getByRole("textbox", { name: "C prototypes" }).fill("");
  await expect(explorer.value("c").locator(".carrier")).toContainText("xmm0");
});

test("the legend filters, and slots can be visited in turn", async ({ explorer, page }) => {
  const current = explorer.listing.locator("mark.current");
  await explorer.button(/^sret/).click();
  await expect(explorer.listing.locator("mark.sret")).toHaveCount(0);
  await explorer.button("Next slot").click();
  await expect(current).toHaveText("double %p.0");
  await expect(page.locator(".slot-note")).toContainText("of f");
  await explorer.button("Next slot").click();
  await expect(current).toHaveText("i32 %p.1");
  await explorer.button("Previous slot").click();
  await expect(current).toHaveText("double %p.0");
  await explorer.button("Previous slot").click();
  await expect(current).toContainText("byval");
  await expect(page.locator(".slot-note")).toContainText("onto the stack");
});

test("copy gives the module, and stubs show the coercion slots", async ({ explorer, page }) => {
  await explorer.button("Stubs").click();
  await expect(explorer.listing).toContainText("@f_caller");
  await explorer.button("Copy").click();
  await expect(page.locator(".notice")).toContainText("copied");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toContain("%p.coerce = alloca");
  expect(copied).toBe(await explorer.download(".ll"));
});

test("the HTML download stands alone, with the highlights and the same text", async ({
  explorer,
  context,
}) => {
  await explorer.paste(
    "; </pre><script>alert(1)</script> &amp;\n%b = type [3 x i64]\ndeclare { i64, i64, i64 } @f({ float, float })\n",
  );
  await expect(explorer.listing.locator("mark.sret").first()).toBeVisible();
  const [html, module] = [await explorer.download(".html"), await explorer.download(".ll")];
  expect(html).not.toMatch(/<script|<link|src=|url\(/);
  const saved = await context.newPage();
  await saved.setContent(html);
  expect(await saved.locator("pre").textContent()).toBe(module);
  await expect(saved.locator("mark.coercion")).not.toHaveCSS(
    "background-color",
    "rgba(0, 0, 0, 0)",
  );
});
