import { expect, test } from "./explorer";

test("a destructor is named as the reason, and defaulting it helps", async ({ explorer, page }) => {
  await explorer.example("A destructor takes");
  await expect(page.getByLabel("Language")).toHaveValue("C++ (auto)");
  await expect(explorer.value("g")).toContainText("address in rdi");
  await expect(explorer.value("g").locator(".why")).toContainText("destructor");
  await expect(page.locator(".facts")).toContainText("_Z4draw5Plain7Guardedi");
  await explorer.paste("struct G { float x, y; ~G() = default; };\nvoid draw(G g);");
  await expect(explorer.value("g").locator(".carrier")).toContainText("xmm0");
});

test("the library can be chosen", async ({ explorer, page }) => {
  await explorer.example("unique_ptr");
  await expect(explorer.value("owned")).toContainText("address in rsi");
  await expect(page.locator(".assumptions")).toContainText("with libstdc++");
  await page.getByLabel("Library", { exact: true }).selectOption("-stdlib=libc++");
  await expect(page.locator(".assumptions")).toContainText("with libc++");
});

test("bases and vtable pointers are drawn", async ({ explorer }) => {
  await explorer.example("An empty base");
  await expect(explorer.value("i").locator(".carrier")).toContainText(["rdi", "rsi"]);
  await expect(explorer.value("c")).toContainText("copy at stack+0");
  await explorer.paste(
    "struct V { int v; }; struct B { virtual void f(); int b; };\n" +
      "struct D : B, virtual V { int d; };\nvoid use(D value);",
  );
  await expect(explorer.value("value").locator(".member title")).toHaveText([
    "B::vptr: vtable pointer, bytes 0–7",
    "B::b: int, bytes 8–11",
    "d: int, bytes 12–15",
    "V::v: int, bytes 16–19",
  ]);
});

test("text that is C and C++ gets both answers", async ({ explorer, page }) => {
  await explorer.example("two answers");
  await expect(page.locator(".differences thead")).toContainText("compiled as C++");
  await expect(page.locator(".alternative")).toContainText("copy at stack+0");
  await page.getByLabel("Language").selectOption("C++");
  await expect(explorer.value("v")).toContainText("copy at stack+0");
});
