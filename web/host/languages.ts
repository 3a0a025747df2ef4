// Colouring for C, C++ and LLVM IR, and the marks on a pair of brackets.
//
// One pattern for each language reads only what is in view, however long the text. CodeMirror's
// own support for languages brings a parser framework, which would be 3% of a first visit.

import { EditorState, type Extension, type Range, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";

/** How far to look for the start of a comment, or for a bracket's partner. */
const REACH = 10_000;

/** Each group is named after the class of what it matches. What is in no group stays plain. */
const pattern = (...parts: RegExp[]): RegExp =>
  new RegExp(parts.map(({ source }) => source).join("|"), "gm");

const C = pattern(
  /(?<remark>\/\/.*|\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|^@@ .*|^[ \t]*#[ \t]*\w+(?: *<.*?>)?)/,
  /(?<literal>"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'|\d[\w.']*)/,
  /(?<type>(?:void|bool|_Bool|char|short|int|long|signed|unsigned|float|double|auto|_Complex|_BitInt|_Float\d+|__int\d+|__float128|__m\d+[di]?|\w+_t)\b)/,
  /(?<keyword>(?:typedef|struct|union|enum|class|namespace|template|typename|using|extern|static|inline|const|constexpr|volatile|restrict|virtual|override|final|explicit|friend|operator|public|private|protected|default|delete|noexcept|return|if|else|for|while|do|switch|case|sizeof|alignas|alignof|decltype|typeof|static_assert|_Atomic|_Alignas|__\w+)\b)/,
  /[\w$\u0080-\uffff]+/,
);

const IR = pattern(
  /(?<remark>;.*|[!#][-\w$.]*|^[-\w$.]+:)/,
  /[%@$](?:"[^"\n]*"?|[-\w$.]+)/,
  /(?<literal>c?"[^"\n]*"?|-?\d[\w.+]*)/,
  /(?<type>(?:i\d+|ptr|void|half|bfloat|float|double|x86_fp80|fp128|ppc_fp128|label|metadata|token)\b)/,
  /(?<keyword>\w+)/,
);

const MARKS = new Map(
  ["remark", "literal", "type", "keyword"].map((kind) => [
    kind,
    Decoration.mark({ class: `cm-${kind}` }),
  ]),
);

/** Reading starts early enough to meet the opening of a comment that reaches into view. */
function colours(tokens: RegExp, view: EditorView): DecorationSet {
  const { doc } = view.state;
  const marks: Range<Decoration>[] = [];
  for (const { from, to } of view.visibleRanges) {
    const before = doc.sliceString(Math.max(0, from - REACH), from);
    const opening = before.lastIndexOf("/*");
    const isInComment = tokens === C && opening > before.lastIndexOf("*/");
    const start = isInComment ? from - before.length + opening : from;
    for (const { index, 0: token, groups = {} } of doc.sliceString(start, to).matchAll(tokens)) {
      const mark = MARKS.get(Object.keys(groups).find((kind) => groups[kind]) ?? "");
      if (mark) marks.push(mark.range(start + index, start + index + token.length));
    }
  }
  return Decoration.set(marks, true);
}

function language(tokens: RegExp, line: string): Extension {
  return [
    ViewPlugin.define(
      (view) => ({
        marks: colours(tokens, view),
        update(change: ViewUpdate): void {
          if (change.docChanged || change.viewportChanged) this.marks = colours(tokens, view);
        },
      }),
      { decorations: (plugin) => plugin.marks },
    ),
    EditorState.languageData.of(() => [{ commentTokens: { line } }]),
  ];
}

const [C_LIKE, LLVM] = [language(C, "//"), language(IR, ";")];

export const LANGUAGES: Record<string, Extension> = { c: C_LIKE, "c++": C_LIKE, llvm: LLVM };

const BRACKETS = "()[]{}";
const PAIRED = Decoration.mark({ class: "cm-matchingBracket" });

/** The bracket at `at` and its partner, or nothing. */
function pair(doc: Text, at: number): number[] {
  const own = doc.sliceString(at, at + 1);
  const index = own ? BRACKETS.indexOf(own) : -1;
  if (index < 0) return [];
  const [start, step] = [Math.max(0, at - REACH), index % 2 ? -1 : 1];
  const text = doc.sliceString(start, at + REACH);
  for (let offset = at - start, depth = 0; text[offset]; offset += step) {
    depth += Number(text[offset] === own) - Number(text[offset] === BRACKETS[index + step]);
    if (depth === 0) return [at, start + offset];
  }
  return [];
}

export const BRACKET_PAIRS = EditorView.decorations.compute(["doc", "selection"], (state) => {
  const { head, empty } = state.selection.main;
  const near = empty ? [Math.max(0, head - 1), head] : [];
  const found = near.map((at) => pair(state.doc, at)).find((both) => both.length) ?? [];
  return Decoration.set(
    found.map((at) => PAIRED.range(at, at + 1)),
    true,
  );
});
