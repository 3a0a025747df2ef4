// Plans, linking and the target igc.

import { expect, test } from "./explorer";

const module = (name, type) =>
  `%T = type { ${type} }\ndefine void @${name}(ptr sret(%T) %out) {\n  ret void\n}\n`;

test("a plan is applied, can be set aside, and travels in a link", async ({ explorer, page }) => {
  await explorer.example("compiler's plan");
  await expect(explorer.value("at").locator(".badge")).toHaveText("expand");
  await explorer.button("Plan").click();
  await expect(explorer.value("at").locator(".badge")).toHaveText("coerced");
  await explorer.button("Plan").click();
  await explorer.visit(await explorer.copied("Share"));
  await expect(explorer.value("at").locator(".badge")).toHaveText("expand");

  await explorer.paste('{ "version": 1,\n  "functions": 7 }', explorer.editor("Plan"));
  await page.getByRole("button", { name: "plan.json:2" }).click();
  await expect(explorer.editor("Plan")).toBeFocused();
});

test("the current plans can be exported, and opened again", async ({ explorer }) => {
  await explorer.example("hand-written IR");
  const plans = await explorer.download("Plans");
  await explorer.openFiles({ "mine.json": plans });
  await expect(explorer.editor("Plan")).toContainText("normalize");
  await expect(explorer.value("v").locator(".why")).toContainText("given plan");
  await expect(explorer.listing).toContainText("@normalize(<2 x float> %v.0, float %v.1)");

  await explorer.paste(" ", explorer.editor("Plan"));
  await explorer.button("Fill in the current plans").click();
  await expect(explorer.editor("Plan")).toContainText('"mode"');
});

test("igc says that it has no registers", async ({ explorer, page }) => {
  await explorer.example("Intel's GPU");
  await expect(page.locator(".frame")).toContainText("No register assignment modelled");
  await expect(explorer.value("flip")).toContainText("no register assignment modelled");
  await expect(explorer.listing).toContainText("%Pair @scale(");
});

test("the example's changed attributes are highlighted", async ({ explorer, page }) => {
  await explorer.example("Linking");
  await expect(page.locator(".sheet mark")).toHaveText([
    "byval(%struct.Item.0)",
    "sret(%struct.Size)",
    "byval(%struct.Item.0)",
  ]);
});

test("several .ll files are linked, saved and explored", async ({ explorer, page }) => {
  await explorer.openFiles({ "a.ll": module("a", "i8"), "b.ll": module("b", "i64") });
  await expect(explorer.verdict).toHaveText("Linked 2 modules; 1 attribute changed type.");
  expect(await explorer.download("Linked IR")).toContain("@b(ptr sret(%T.0) %out)");

  await explorer.openFiles({ "c.ll": module("a", "i8") });
  await expect(explorer.verdict).toContainText("Could not link");
  await page.getByRole("button", { name: "c.ll:2" }).click();
  await expect(explorer.editor("Chosen file")).toBeFocused();
  await explorer.button("Remove this file").click();
  await expect(explorer.verdict).toContainText("Linked 2 modules");
  await page.reload();
  await explorer.button("Explore the result").click();
  await expect(page.locator(".entry code")).toHaveText(["a", "b"]);
});

test("Share's element has the plan, except in Targets, which applies none", async ({
  explorer,
  page,
}) => {
  await explorer.example("compiler's plan");
  await explorer.button("Share").click();
  const element = page.getByLabel("Element", { exact: true });
  await expect(element).toHaveValue(/<pre data-plan>/);
  await page.keyboard.press("Escape");
  await explorer.view("Targets");
  await explorer.button("Share").click();
  await expect(element).toHaveValue(/^(?![\s\S]*data-plan)[\s\S]*wasm32/);
});
