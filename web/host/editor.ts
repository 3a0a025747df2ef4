// A CodeMirror editor.

import { history } from "@codemirror/commands";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import {
  Compartment,
  EditorState,
  StateEffect,
  StateField,
  type Text,
  Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import { KEYS } from "./keys";
import { BRACKET_PAIRS, LANGUAGES } from "./languages";
import { SLICE, slices, slicesOf, toBlob } from "./slices";
import { THEME } from "./theme";

export interface Range {
  start: number;
  end: number;
}

/** A place: `span` if there is one, else a line and a column, both from 1. */
export interface Spot {
  span: Range | null;
  line: number | null;
  column: number | null;
}

export interface Problem {
  spot: Spot;
  severity: "error" | "warning" | "note";
  message: string;
}

export interface EditorListener {
  edited(): void;
  /** The user has moved the cursor, or typed. */
  cursor?(offset: number): void;
  hover?(offset: number | undefined): void;
}

const light = StateEffect.define<DecorationSet>();
const LIT = Decoration.mark({ class: "cm-lit" });
const litRanges = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (ranges, change) =>
    change.effects.find((effect) => effect.is(light))?.value ?? ranges.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Left to itself, Chromium adds inline styles here, which the content security policy refuses. */
function typeOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), {
    userEvent: "input.type",
    scrollIntoView: true,
  });
  return true;
}

export class Editor {
  readonly element = document.createElement("div");
  private readonly view: EditorView;
  private readonly languageSlot = new Compartment();
  private language = "c";
  private blob: { doc: Text; value: Promise<Blob> } | undefined;
  private loading: Promise<void> = Promise.resolve();
  private insertions = 0;
  private hovered: number | undefined;

  constructor(
    private readonly label: string,
    private readonly hint: string,
    private readonly listener: EditorListener,
  ) {
    // In a shadow root CodeMirror adopts its styles, which a strict content security policy allows.
    const root = this.element.attachShadow({ mode: "open" });
    this.view = new EditorView({ parent: root, root, state: this.newState() });
    this.element.className = "editor";
  }

  private newState(): EditorState {
    return EditorState.create({
      extensions: [
        THEME,
        lineNumbers(),
        highlightSpecialChars(),
        history(),
        BRACKET_PAIRS,
        search({ top: true }),
        placeholder(this.hint),
        litRanges,
        this.languageSlot.of(LANGUAGES[this.language] ?? []),
        // Tab is left alone, so that it moves the focus on.
        keymap.of([...KEYS, ...searchKeymap, ...lintKeymap]),
        EditorView.contentAttributes.of({ "aria-label": this.label, tabindex: "0" }),
        EditorView.updateListener.of((update) => this.updated(update)),
        EditorView.domEventHandlers({
          mousemove: (event) => this.hover(this.offsetUnder(event)),
          mouseleave: () => this.hover(undefined),
          beforeinput: typeOverSelection,
          paste: (event) => this.pasteLong(event),
          // The page opens dropped files, and CodeMirror would paste them.
          drop: (event) => (event.dataTransfer?.files.length ?? 0) > 0,
        }),
      ],
    });
  }

  private updated(update: ViewUpdate): void {
    if (update.transactions.some((change) => change.annotation(Transaction.remote))) return;
    // The cursor comes first, so that the engine is asked once for both.
    if (update.docChanged || update.selectionSet) {
      this.listener.cursor?.(update.state.selection.main.head);
    }
    if (update.docChanged) this.listener.edited();
  }

  private offsetUnder(event: MouseEvent): number | undefined {
    const offset = this.view.posAtCoords(event);
    const place = offset === null ? null : this.view.coordsAtPos(offset);
    const isNear =
      place && Math.abs(place.left - event.clientX) < 10 && event.clientY <= place.bottom + 4;
    return isNear && offset !== null ? offset : undefined;
  }

  private hover(offset: number | undefined): void {
    if (offset !== this.hovered) this.listener.hover?.(offset);
    this.hovered = offset;
  }

  /** Replaces the text and its history. It does not count as an edit. */
  load(text: string | Blob): void {
    this.view.setState(this.newState());
    this.loading = this.insert(text, (slice) => ({
      changes: { from: this.view.state.doc.length, insert: slice },
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    }));
  }

  /** Replaces the text, as an edit that can be undone. */
  replace(text: string | Blob): void {
    this.view.dispatch({ selection: { anchor: 0, head: this.view.state.doc.length } });
    this.type(text);
  }

  private type(text: string | Blob): void {
    this.loading = this.insert(text, (slice) => ({
      ...this.view.state.replaceSelection(slice),
      // As typing, the slices are undone together.
      userEvent: "input.type",
    }));
  }

  private pasteLong(event: ClipboardEvent): boolean {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (text.length <= SLICE) return false;
    this.type(text);
    return true;
  }

  /** Stops if another insertion starts. */
  private async insert(
    text: string | Blob,
    change: (slice: string) => TransactionSpec,
  ): Promise<void> {
    const turn = ++this.insertions;
    for await (const slice of slices(text)) {
      if (turn !== this.insertions) return;
      this.view.dispatch(change(slice));
    }
  }

  /** A short text as it is, and a long one as a blob. */
  async contents(): Promise<string | Blob> {
    await this.loading;
    const { doc } = this.view.state;
    if (doc.length <= SLICE) return doc.toString();
    if (this.blob?.doc !== doc) this.blob = { doc, value: toBlob(slicesOf(doc)) };
    return this.blob.value;
  }

  async text(): Promise<string> {
    await this.loading;
    return this.view.state.doc.toString();
  }

  start(length: number): string {
    return this.view.state.sliceDoc(0, length);
  }

  setLanguage(language: string): void {
    if (language === this.language) return;
    this.language = language;
    this.view.dispatch({ effects: this.languageSlot.reconfigure(LANGUAGES[language] ?? []) });
  }

  /** The text may have changed since the range was worked out. */
  private clip({ start, end }: Range): { from: number; to: number } {
    const { length } = this.view.state.doc;
    return { from: Math.min(start, length), to: Math.min(end, length) };
  }

  private locate({ span, line, column }: Spot): { from: number; to: number } {
    if (span) return this.clip(span);
    const { doc } = this.view.state;
    const { from, text } = doc.line(Math.min(line ?? 1, doc.lines));
    const start = Math.min((column ?? 1) - 1, text.length);
    const word = /^[%@"]?\w*/.exec(text.slice(start, start + 200))?.[0] ?? "";
    return { from: from + start, to: from + start + word.length };
  }

  async setProblems(problems: Problem[]): Promise<void> {
    await this.loading;
    const diagnostics = problems.map(
      (problem): Diagnostic => ({
        ...this.locate(problem.spot),
        severity: problem.severity === "note" ? "info" : problem.severity,
        message: problem.message,
      }),
    );
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  light(ranges: Range[]): void {
    const clipped = ranges.map((range) => this.clip(range)).filter(({ from, to }) => from < to);
    const marks = clipped.map(({ from, to }) => LIT.range(from, to));
    this.view.dispatch({ effects: light.of(Decoration.set(marks, true)) });
  }

  async reveal(spot: Spot, takeFocus: boolean): Promise<void> {
    await this.loading;
    const { from } = this.locate(spot);
    this.view.dispatch({
      selection: { anchor: from },
      effects: EditorView.scrollIntoView(from, { y: "nearest", yMargin: 80 }),
      annotations: Transaction.remote.of(true),
    });
    if (takeFocus) this.view.focus();
  }
}
