// The page as the tests drive it. Every test also checks that the page threw nothing, broke no
// rule of its content security policy, and asked nothing of another origin.

import { mkdir, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import { DOWNLOADS } from "../playwright.config";
import { serve } from "./server";

export class Explorer {
  constructor(
    readonly page: Page,
    readonly url: string,
  ) {}

  async open(fragment = "") {
    await this.page.goto(this.url + fragment);
    await expect(this.page.locator(".assumptions")).toBeVisible();
  }

  get source() {
    return this.page.getByRole("textbox", { name: "Source" });
  }

  get prototype() {
    return this.page.locator(".function > h2");
  }

  get listing() {
    return this.page.getByRole("group", { name: "IR listing" });
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** The card of the result or of a parameter. */
  value(name: string) {
    return this.page.locator(".function > .value").and(this.page.getByLabel(name, { exact: true }));
  }

  async paste(text: string, editor = this.source) {
    await editor.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await editor.evaluate((element, pasted) => {
      const event = new Event("paste", { bubbles: true, cancelable: true, composed: true });
      element.dispatchEvent(Object.assign(event, { clipboardData: { getData: () => pasted } }));
    }, text);
  }

  async example(title: string) {
    await this.button("Examples").click();
    await this.page.getByRole("button", { name: title }).click();
  }

  /** Searches the targets, or types a triple, and takes what Enter gives. */
  async target(text: string) {
    await this.page.getByRole("button", { name: "Target:" }).click();
    await this.page.getByLabel("Search targets").fill(text);
    await this.page.keyboard.press("Enter");
  }

  async view(name: string) {
    await this.page.getByRole("navigation", { name: "Views" }).getByText(name).click();
  }

  /** The summary of Targets, Diff, Check or Link. */
  get verdict() {
    return this.page.locator(".verdict");
  }

  /** What one of those says of a function. */
  card(name: string) {
    return this.page.locator(".card", { has: this.page.locator("h2", { hasText: name }) });
  }

  editor(name: string) {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  /** Presses a button that copies, and returns what it copied. */
  async copied(button: string) {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.button(button).click();
    const read = () => this.page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(read).not.toBe("");
    return read();
  }

  /** Opens an address afresh, with no draft to fall back on. */
  async visit(address: string) {
    await this.page.evaluate(() => localStorage.clear());
    await this.page.goto("about:blank");
    await this.page.goto(address);
  }

  async openFiles(files: Record<string, string | Buffer>) {
    const given = Object.entries(files).map(([name, text]) => ({
      name,
      mimeType: "text/plain",
      buffer: Buffer.from(text),
    }));
    await this.page.locator("input[type=file]").first().setInputFiles(given);
  }

  /** Firefox tells Playwright nothing of a download, so this watches the folder. */
  async download(item: string) {
    const before = await readdir(DOWNLOADS);
    const isNew = (name) => !before.includes(name) && !/\.(part|crdownload)$/.test(name);
    await this.button("Download").click();
    await this.page.getByRole("button", { name: item }).click();
    let text = "";
    await expect(async () => {
      text = await readFile(join(DOWNLOADS, (await readdir(DOWNLOADS)).find(isNew)), "utf8");
      expect(text.endsWith("\n")).toBe(true);
    }).toPass();
    return text;
  }
}

export const test = base.extend<{ site: Awaited<ReturnType<typeof serve>>; explorer: Explorer }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  site: async ({}, use) => {
    const site = await serve();
    await use(site);
    site.close();
  },
  explorer: async ({ page, site }, use) => {
    await mkdir(DOWNLOADS, { recursive: true });
    const faults: string[] = [];
    page.on("pageerror", (error) => {
      if (!error.message.includes("on purpose")) faults.push(error.message);
    });
    page.on("console", (message) => {
      if (/Content.Security.Policy|panicked/.test(message.text())) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (/^http/.test(request.url()) && !request.url().startsWith(site.url))
        faults.push(request.url());
    });
    const explorer = new Explorer(page, site.url);
    await explorer.open();
    await use(explorer);
    expect(faults).toEqual([]);
  },
});

export { expect };
