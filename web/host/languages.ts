// Colouring for C, C++ and LLVM IR. Stream parsers read only what is in view, however long the text.

import { HighlightStyle, StreamLanguage, type StringStream } from "@codemirror/language";
import { c, cpp } from "@codemirror/legacy-modes/mode/clike";
import { tags } from "@lezer/highlight";

const IR_TYPE =
  /^(i\d+|ptr|void|half|bfloat|float|double|x86_fp80|fp128|ppc_fp128|label|metadata|token)$/;

function irToken(stream: StringStream): string | null {
  if (stream.eatSpace()) return null;
  if (stream.match(/^;.*/)) return "comment";
  if (stream.match(/^c?"[^"]*"?/)) return "string";
  if (stream.match(/^[%@$]("[^"]*"?|[-\w$.]+)/)) return "variableName";
  if (stream.match(/^[!#][-\w$.]*/)) return "meta";
  if (stream.match(/^[-\w$.]+:/)) return "labelName";
  if (stream.match(/^-?\d[\w.+]*/)) return "number";
  if (stream.match(/^[a-zA-Z_]\w*/)) return IR_TYPE.test(stream.current()) ? "typeName" : "keyword";
  stream.next();
  return null;
}

export const LANGUAGES: Record<string, StreamLanguage<unknown>> = {
  c: StreamLanguage.define(c),
  "c++": StreamLanguage.define(cpp),
  llvm: StreamLanguage.define({
    name: "llvm",
    token: irToken,
    languageData: { commentTokens: { line: ";" } },
  }),
};

export const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: tags.typeName, color: "var(--type)" },
  { tag: [tags.number, tags.string, tags.atom], color: "var(--literal)" },
  { tag: [tags.comment, tags.meta, tags.labelName], color: "var(--muted)" },
]);
