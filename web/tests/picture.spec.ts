import { expect, test } from "./explorer";
import { AWKWARD } from "./inputs";

const box = async (group) =>
  group
    .locator("rect")
    .first()
    .evaluate((rect) => {
      const { x, y, width } = rect.getBBox();
      return { x, y, width };
    });

test("members, bit-fields, union members and padding are to scale", async ({ explorer }) => {
  await explorer.paste(
    "struct S { char c; int low : 4; union { double d; short s; }; };\nvoid f(struct S v);",
  );
  const members = explorer.value("v").locator(".member");
  await expect(members.locator("title")).toHaveText([
    "c: char, byte 0",
    "low: int, bits 8–11",
    "d: double, bytes 8–15",
    "s: short, bytes 8–9",
  ]);
  const [c, low, d, s] = await Promise.all((await members.all()).map(box));
  expect([low.width, d.width, s.width]).toEqual([c.width / 2, c.width * 8, c.width * 2]);
  expect(s.x).toBe(d.x);
  expect(s.y).toBeGreaterThan(d.y);
  await expect(explorer.value("v").locator(".padding title")).toHaveText("padding, bits 12–63");
});

test("large values fold, and the frame shows registers and stack offsets", async ({
  explorer,
  page,
}) => {
  await explorer.paste(
    "struct L { char text[4000]; };\nvoid f(struct L l, long double x, short n);",
  );
  await expect(explorer.value("l")).toContainText("3904 more bytes");
  await expect(page.locator(".frame .carrier title")).toHaveText([
    "rdi: n",
    "stack+0: copy of l, 4000 bytes",
    "stack+4000: x, 16 bytes",
  ]);
  await expect(explorer.value("n")).toContainText("sign-extended to 32 bits");
  await expect(explorer.value("n")).toContainText("upper 32 bits undefined");
});

test("the steps can be walked, and the strip follows", async ({ explorer }) => {
  await explorer.example("An integer wins");
  const value = explorer.value("s");
  await expect(value.locator(".why")).toContainText("INTEGER wins");
  await value.getByRole("button", { name: "Why?" }).click();
  for (const [className, rule] of [
    ["NO_CLASS", "rule 3"],
    ["SSE", "rule 4b"],
    ["INTEGER", "rule 4d"],
  ]) {
    await expect(value.locator(".class text")).toHaveText(className);
    await expect(value.locator("[aria-current=step] cite")).toContainText(rule);
    await expect(value.locator(".carrier")).toBeHidden();
    await value.getByRole("button", { name: "Next step" }).click();
  }
  await expect(value.locator(".carrier")).toBeVisible();
});

test("advice holds when it is followed", async ({ explorer }) => {
  await explorer.example("Member order");
  await expect(explorer.value("e")).toContainText(
    "With flag last this is 16 bytes and travels in rdi and rsi.",
  );
  await explorer.paste(
    "struct entry { long key; int count; bool flag; };\nlong lookup(struct entry e);",
  );
  await expect(explorer.value("e").locator(".carrier")).toContainText(["rdi", "rsi"]);
});

test("one selection lights the source, the picture and the IR", async ({ explorer, page }) => {
  const value = explorer.value("p");
  const expectLit = async (members, source) => {
    await expect(value.locator(".member.lit text")).toHaveText(members);
    await expect(page.locator(".cm-lit")).toContainText(source);
    await expect(explorer.listing.locator("mark.lit")).toHaveText("i32 %p.1");
    await expect(page.locator(".frame .lit").first()).toContainText("rsi");
    await page.mouse.move(0, 0);
    await page.evaluate(() => (document.activeElement as HTMLElement).blur());
    await expect(page.locator(".lit, .cm-lit")).toHaveCount(0);
  };
  await value.locator(".member").nth(1).hover();
  await expectLit(["y: int"], ["y"]);
  await value.locator(".member").nth(1).focus();
  await expectLit(["y: int"], ["y"]);
  await value.locator(".byte").nth(9).hover();
  await expectLit(["y: int"], ["y"]);
  await page.locator(".frame .carrier", { hasText: "rsi" }).hover();
  await expectLit(["y: int"], ["y"]);
  await explorer.listing.getByText("i32 %p.1").focus();
  await expect(value.locator(".member.lit")).toHaveCount(1);
  await expectLit(["y: int"], ["y"]);
  const line = await page.locator(".cm-line", { hasText: "double x" }).evaluate((element) => {
    const range = document.createRange();
    range.selectNodeContents(element);
    const { x, y, width } = range.getBoundingClientRect();
    return {
      x: x + (width * (element.textContent.indexOf("y;") + 0.4)) / element.textContent.length,
      y: y + 8,
    };
  });
  await page.mouse.move(line.x, line.y);
  await expectLit(["y: int"], ["y"]);
});

test("the SVG download has the page's geometry, and keeps names as text", async ({
  explorer,
  page,
}) => {
  await explorer.paste(
    '%"<b>&" = type { double, i32 }\ndeclare void @"</svg><script>"(%"<b>&" %p)',
  );
  await expect(explorer.value("p").locator(".member")).toHaveCount(2);
  const onPage = await Promise.all((await explorer.value("p").locator(".member").all()).map(box));
  const parsed = await page.evaluate(
    (text) => {
      const picture = new DOMParser().parseFromString(
        text.replace(/<style>[^<]*<\/style>/, ""),
        "image/svg+xml",
      );
      const number = (rect, name) => Number(rect.getAttribute(name));
      const boxes = [...picture.querySelectorAll(".member rect")];
      return {
        strays: picture.querySelectorAll("parsererror, script, b").length,
        boxes: boxes.map((rect) => ({
          x: number(rect, "x"),
          y: number(rect, "y"),
          width: number(rect, "width"),
        })),
      };
    },
    await explorer.download(".svg"),
  );
  expect(parsed).toEqual({ strays: 0, boxes: onPage });
});

for (const width of [1440, 768, 375]) {
  test(`at ${width} pixels no label leaves its box, and the page does not scroll sideways`, async ({
    explorer,
    page,
  }) => {
    await page.setViewportSize({ width, height: 900 });
    await explorer.paste(AWKWARD);
    await expect(page.locator(".value")).toHaveCount(13);
    const faults = await page.evaluate(() => {
      const sticksOut = (inner, outer) => {
        const [a, b] = [inner.getBoundingClientRect(), outer.getBoundingClientRect()];
        return a.width > 0 && (a.left < b.left - 1.5 || a.right > b.right + 1.5);
      };
      const labels = [...document.querySelectorAll(".picture text")].filter((text) => {
        const own = text.matches(".middle") && text.parentElement.querySelector(".box");
        return sticksOut(text, own || text.closest("svg"));
      });
      const panes = [document.documentElement, document.querySelector(".function")];
      const wide = panes.filter((pane) => pane.scrollWidth > pane.clientWidth);
      return [...labels.map((text) => text.textContent), ...wide.map((pane) => pane.tagName)];
    });
    expect(faults).toEqual([]);
  });
}

test("a function with very many arguments says how many are left out", async ({
  explorer,
  page,
}) => {
  await explorer.paste(`void f(${Array(300).fill("int").join()});`);
  await expect(page.locator(".function > .note")).toContainText("left out: the last 44.");
});
