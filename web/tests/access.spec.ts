import { expect, test } from "./explorer";
import { AWKWARD } from "./inputs";
import { expectAccessible } from "./publish";

const MANY = Array.from({ length: 40 }, (_, at) => `void f${at}(short s);`).join("\n");

for (const colorScheme of ["light", "dark"] as const) {
  for (const width of [1440, 375]) {
    test(`axe finds nothing in the ${colorScheme} theme at ${width} pixels`, async ({
      explorer,
      page,
    }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      await explorer.value("p").getByRole("button", { name: "Why?" }).click();
      await explorer.button("Next slot").click();
      await expectAccessible(page);
      await explorer.button("Examples").click();
      await expectAccessible(page);
      await page.getByRole("button", { name: "IR cannot say" }).click();
      await explorer.button("Before and after").click();
      await expect(page.getByRole("table")).toBeVisible();
      await expectAccessible(page);
      await explorer.example("A tour");
      await explorer.paste(`#include "missing.h"\n${MANY}\nAPI int bad(mystery m);${AWKWARD}`);
      await page.keyboard.press("ArrowLeft");
      await expect(page.locator(".value")).toHaveCount(13);
      await page.keyboard.press("ControlOrMeta+f");
      await explorer.button("Share").click();
      await page.keyboard.press("Escape");
      await explorer.button("Open").click();
      await expectAccessible(page);
    });
  }
}

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 375],
] as const) {
  test(`axe finds nothing in the other views and menus, ${colorScheme} at ${width} pixels`, async ({
    explorer,
    page,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    test.slow();
    await explorer.view("Check");
    await expect(explorer.button("Show an example")).toBeVisible();
    await expectAccessible(page);
    for (const title of ["eight targets", "A patch", "this IR match", "Linking"]) {
      await explorer.example(title);
      await expect(page.locator(".card").first()).toBeVisible();
      await expectAccessible(page);
    }
    await explorer.example("compiler's plan");
    await explorer.button("Share").click();
    await expect(page.getByLabel("Link", { exact: true })).toBeVisible();
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Target:" }).click();
    await expectAccessible(page);
  });
}

test("everything can be reached and worked by keyboard", async ({ explorer, page }) => {
  const tabTo = async (locator) => {
    for (let presses = 0; presses < 150; presses += 1) {
      await page.keyboard.press("Tab");
      if (await locator.evaluate((element) => element.matches(":focus"))) return;
    }
    throw new Error(`Tab never reached ${locator}`);
  };
  const press = async (locator) => {
    await tabTo(locator);
    await page.keyboard.press("Enter");
  };
  await press(explorer.button("Examples"));
  await press(page.getByRole("button", { name: "Two floats" }));
  await expect(explorer.prototype).toContainText("scale");

  await tabTo(explorer.source);
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type("void typed(struct vec3 w);");
  await expect(explorer.prototype).toContainText("typed");
  await page.keyboard.press("Shift+ArrowUp");
  await page.keyboard.press("Shift+ArrowUp");
  await page.keyboard.type("x");
  await page.keyboard.press("ControlOrMeta+z");

  await tabTo(page.getByRole("separator", { name: "Width" }));
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByRole("separator", { name: "Width" })).toHaveAttribute(
    "aria-valuenow",
    "34",
  );
  await press(explorer.button("scale"));
  const value = explorer.value("v");
  await tabTo(value.locator(".member").first());
  await expect(page.locator(".cm-lit").first()).toHaveText("x");
  await page.keyboard.press("ArrowLeft");
  await expect(value.locator(".byte").last()).toBeFocused();
  await press(value.getByRole("button", { name: "Why?" }));
  await press(value.getByRole("button", { name: "Next step" }));
  await expect(value).toContainText("Step 2 of");

  await press(explorer.button("Next slot"));
  await expect(explorer.listing.locator("mark.current")).toBeVisible();
  await tabTo(explorer.listing.locator("mark").nth(1));
  await expect(value.locator(".member.lit").first()).toBeVisible();

  await press(explorer.button("Share"));
  await expect(page).toHaveURL(/#v1=/);
  await page.keyboard.press("Escape");
  await press(explorer.button("Download"));
  const download = page.waitForEvent("download");
  await press(page.getByRole("button", { name: ".ll" }));
  expect((await download).suggestedFilename()).toBe("eightbyte.lowered.ll");

  await press(page.getByRole("button", { name: "Target:" }));
  await page.keyboard.type("risc 64");
  await page.keyboard.press("Enter");
  await expect(page.locator(".assumptions")).toContainText("riscv64");
  await press(explorer.button("Targets"));
  await press(explorer.card("scale").getByRole("button", { name: "AArch64 macOS" }));
  await expect(value.locator(".carrier").first()).toContainText("v0");
});
