// Times embeds, from the start of the host's page until each has its figure.

import { prototypes } from "../tests/inputs";
import { expect, html, test } from "../tests/publish";

test("embeds", async ({ host, page, site }) => {
  for (const count of [1, 100, 1000]) {
    const watch = `<script>
      const look = () => document.querySelector("eightbyte-explorer")?.shadowRoot?.querySelector("figure")
        ? requestAnimationFrame(() => { window.shown = performance.now(); })
        : setTimeout(look, 2);
      look();
    </script><script src="${site.url}embed.js"></script>`;
    await host.open(
      html(`<eightbyte-explorer><pre>${prototypes(count)}</pre></eightbyte-explorer>`, watch),
    );
    const shown = await (await page.waitForFunction("window.shown")).jsonValue();
    await expect(page.locator("figure").first()).toContainText("xmm0");
    console.log(`an embed of ${count} prototypes: ${Number(shown).toFixed(0)} ms`);
  }
});
