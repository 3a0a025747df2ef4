// The editor's look. It takes every colour from the page, so it follows light and dark.

import { EditorView } from "@codemirror/view";

const control = {
  font: "inherit",
  color: "var(--ink)",
  background: "var(--paper)",
  border: "1px solid var(--edge)",
  borderRadius: "4px",
};

export const THEME = EditorView.theme({
  "&": { height: "100%", color: "var(--ink)", background: "var(--paper)", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "20px", fontVariantLigatures: "none" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--ink)" },
  ".cm-gutters": { color: "var(--muted)", background: "var(--paper)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 8px 0 12px", minWidth: "36px" },
  ".cm-keyword": { color: "var(--keyword)" },
  ".cm-type": { color: "var(--type)" },
  ".cm-literal": { color: "var(--literal)" },
  ".cm-remark": { color: "var(--muted)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-lit": { background: "var(--lit)", borderRadius: "2px" },
  ".cm-searchMatch": { background: "var(--lit)" },
  ".cm-searchMatch-selected": { outline: "1px solid var(--ink)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--rule)" },
  ".cm-panels": { color: "var(--ink)", background: "var(--surface)", borderColor: "var(--rule)" },
  ".cm-panel.cm-search [name=close]": { color: "var(--ink)", minWidth: "24px", minHeight: "24px" },
  ".cm-textfield": control,
  ".cm-button": control,
  ".cm-tooltip": { ...control, font: "13px var(--sans)", maxWidth: "min(32rem, 90vw)" },
});
