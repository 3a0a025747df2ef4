import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect, test } from "./explorer";

const DRAFT = "void my_draft(int x);";
const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8").trim();
const link = (json) => `#v1=${deflateSync(json).toString("base64url")}`;

async function expectFixtureState(explorer, page) {
  await expect(explorer.prototype).toHaveText("void @second(%u %größe, i8 %n)");
  await expect(page.locator(".assumptions")).toContainText("LLVM IR for x86_64-apple-macosx -mavx");
  await expect(page.getByLabel("Reading")).toHaveValue("Naive");
  await expect(page.getByLabel("LLVM version")).toHaveValue("LLVM 17");
  await expect(explorer.value("größe").locator(".carrier")).toContainText("rdi");
  await expect(explorer.button("Before and after")).toHaveAttribute("aria-pressed", "true");
  await expect(explorer.button(/^extension/)).toHaveAttribute("aria-pressed", "false");
}

test("a link from the first release opens whole, and sharing it again keeps everything", async ({
  explorer,
  page,
}) => {
  await explorer.open(fixture("link-v1.txt"));
  await expectFixtureState(explorer, page);
  await explorer.button("Share").click();
  await expect(page.locator(".notice")).toContainText("copied");
  const shared = await page.evaluate(() => navigator.clipboard.readText());
  await page.goto("about:blank");
  await page.goto(shared);
  await expectFixtureState(explorer, page);
});

test("a draft from the first release opens whole", async ({ explorer, page }) => {
  await page.evaluate(
    (stored) => {
      for (const [key, value] of Object.entries(stored))
        localStorage.setItem(key, JSON.stringify(value));
    },
    JSON.parse(fixture("draft-v1.json")),
  );
  await page.reload();
  await expectFixtureState(explorer, page);
});

const withSettings = (json) =>
  link(`{"version":1,"source":"","header":"","files":[],"settings":${json}}`);
const whole = fixture("link-v1.txt");
for (const [kind, fragment, words] of [
  ["cut short", whole.slice(0, -9), "damaged"],
  ["altered", `${whole.slice(0, 60)}${whole[60] === "A" ? "B" : "A"}${whole.slice(61)}`, "damaged"],
  ["of another shape", link('{"version":1,"source":7}'), "damaged"],
  ["nested too deeply", withSettings(`{"x":${"[".repeat(1e5)}${"]".repeat(1e5)}}`), "damaged"],
  [
    "for too many targets",
    withSettings(JSON.stringify({ targets: Array(65).fill("igc") })),
    "damaged",
  ],
  ["too long", `#v1=${"A".repeat(300_000)}`, "too large"],
  ["too large unpacked", link(`"${"x".repeat(20_000_000)}"`), "too large"],
  ["from a later release", "#v9=AAAA", "newer"],
]) {
  test(`a link that is ${kind} says so, and the draft stays`, async ({ explorer, page }) => {
    await explorer.paste(DRAFT);
    await expect(explorer.prototype).toContainText("my_draft");
    await page.goto("about:blank");
    await explorer.open(fragment);
    await expect(page.locator(".notice")).toContainText(words);
    await expect(explorer.source).toHaveText(DRAFT);
  });
}

test("a link with damaged settings still opens its text", async ({ explorer, page }) => {
  await explorer.open(
    link(
      JSON.stringify({ version: 1, source: DRAFT, header: "", files: [], settings: { stubs: 3 } }),
    ),
  );
  await expect(page.locator(".notice")).toContainText("damaged");
  await expect(explorer.prototype).toContainText("my_draft");
});

test("text that is too large for a link is refused", async ({ explorer, page }) => {
  await explorer.openFiles({
    "noise.h": `/* ${randomBytes(300_000).toString("hex").replace(/.{64}/g, "$&\n")} */`,
  });
  await expect(explorer.source).toContainText("/* ");
  await explorer.button("Share").click();
  await expect(page.locator(".notice")).toContainText("too large for a link");
});

test("the draft survives a reload, an example and a link, even when those are edited", async ({
  explorer,
  page,
}) => {
  await explorer.paste(DRAFT);
  await page.getByLabel("Options").fill("-mavx");
  await page.reload();
  await expect(explorer.source).toHaveText(DRAFT);
  await expect(page.getByLabel("Options")).toHaveValue("-mavx");

  await explorer.example("Two floats");
  await expect(explorer.prototype).toContainText("scale");
  await page.reload();
  await expect(explorer.source).toHaveText(DRAFT);

  await explorer.example("Two floats");
  await explorer.source.pressSequentially(" ");
  await explorer.open(whole);
  await expect(explorer.prototype).toContainText("second");
  await explorer.source.pressSequentially(" ");
  await page.reload();
  await explorer.button("Open").click();
  await expect(page.locator(".drafts li")).toHaveCount(3);
  await explorer.button(DRAFT).click();
  await expect(explorer.source).toHaveText(DRAFT);
});
