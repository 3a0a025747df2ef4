// Colouring for C, C++ and LLVM IR. Stream parsers read only what is in view, however long the text.

import { HighlightStyle, StreamLanguage, type StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const C_KEYWORD =
  /^(typedef|struct|union|enum|class|namespace|template|typename|using|extern|static|inline|const|constexpr|volatile|restrict|virtual|override|final|explicit|friend|operator|public|private|protected|default|delete|noexcept|return|if|else|for|while|do|switch|case|sizeof|alignas|alignof|decltype|typeof|static_assert|_Atomic|_Alignas|__\w+)$/;
const C_TYPE =
  /^(void|bool|_Bool|char|short|int|long|signed|unsigned|float|double|auto|_Complex|_BitInt|_Float\d+|__int\d+|__float128|__m\d+[di]?|\w+_t)$/;

interface CState {
  isInComment: boolean;
}

function cToken(stream: StringStream, state: CState): string | null {
  if (state.isInComment || stream.match("/*")) {
    state.isInComment = !stream.match(/^.*?\*\//);
    if (state.isInComment) stream.skipToEnd();
    return "comment";
  }
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^(@@ .*|\s*#\s*\w+( *<[^>]*>)?)/)) return "meta";
  if (stream.eatSpace()) return null;
  if (stream.match(/^("(\\.|[^"\\])*"?|'(\\.|[^'\\])*')/)) return "string";
  if (stream.match(/^\d[\w.']*/)) return "number";
  if (!stream.match(/^[\p{L}_$][\p{L}\p{N}_$]*/u)) stream.next();
  if (C_TYPE.test(stream.current())) return "typeName";
  return C_KEYWORD.test(stream.current()) ? "keyword" : null;
}

const C = StreamLanguage.define<CState>({
  name: "c",
  startState: () => ({ isInComment: false }),
  token: cToken,
  languageData: { commentTokens: { line: "//", block: { open: "/*", close: "*/" } } },
});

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
  c: C,
  "c++": C,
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
