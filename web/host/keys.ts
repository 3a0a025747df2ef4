// The editor's keys: CodeMirror's usual ones, without those that need a syntax tree.

import * as commands from "@codemirror/commands";
import { findClusterBreak } from "@codemirror/state";
import type { Command, KeyBinding } from "@codemirror/view";

/** Deletes the selection, or else one character, which may be several code units or a line's end. */
function deleteCharacter(forward: boolean): Command {
  return (view) => {
    const { from, to, empty } = view.state.selection.main;
    const line = view.state.doc.lineAt(from);
    const inLine = line.from + findClusterBreak(line.text, from - line.from, forward);
    const beyond = Math.min(Math.max(from + (forward ? 1 : -1), 0), view.state.doc.length);
    const other = empty ? (inLine === from ? beyond : inLine) : to;
    view.dispatch({
      changes: { from: Math.min(from, other), to: Math.max(from, other) },
      userEvent: forward ? "delete.forward" : "delete.backward",
      scrollIntoView: true,
    });
    return true;
  };
}

const INDENT = "  ";

/** Keeps the indent, and adds to it after an opening brace. */
const breakLine: Command = (view) => {
  const { from, to } = view.state.selection.main;
  const before = view.state.sliceDoc(view.state.doc.lineAt(from).from, from);
  const outer = `\n${/^\s*/.exec(before)}`;
  const opens = before.trimEnd().endsWith("{");
  const inner = opens ? outer + INDENT : outer;
  const closes = opens && view.state.sliceDoc(to, to + 1) === "}";
  view.dispatch({
    changes: { from, to, insert: closes ? inner + outer : inner },
    selection: { anchor: from + inner.length },
    userEvent: "input",
    scrollIntoView: true,
  });
  return true;
};

/** A closing brace that starts a line takes one indent back. */
const closeBrace: Command = (view) => {
  const { from, to } = view.state.selection.main;
  const before = view.state.sliceDoc(view.state.doc.lineAt(from).from, from);
  if (before.trim() || !before.endsWith(INDENT)) return false;
  view.dispatch({
    changes: { from: from - INDENT.length, to, insert: "}" },
    selection: { anchor: from - INDENT.length + 1 },
    userEvent: "input.type",
  });
  return true;
};

function move(key: string, run: Command, shift: Command, mac?: string): KeyBinding {
  return { key, mac, run, shift, preventDefault: true };
}

export const KEYS: KeyBinding[] = [
  move("ArrowLeft", commands.cursorCharLeft, commands.selectCharLeft),
  move("ArrowRight", commands.cursorCharRight, commands.selectCharRight),
  move("Mod-ArrowLeft", commands.cursorGroupLeft, commands.selectGroupLeft, "Alt-ArrowLeft"),
  move("Mod-ArrowRight", commands.cursorGroupRight, commands.selectGroupRight, "Alt-ArrowRight"),
  move("ArrowUp", commands.cursorLineUp, commands.selectLineUp),
  move("ArrowDown", commands.cursorLineDown, commands.selectLineDown),
  move("PageUp", commands.cursorPageUp, commands.selectPageUp),
  move("PageDown", commands.cursorPageDown, commands.selectPageDown),
  move("Home", commands.cursorLineBoundaryBackward, commands.selectLineBoundaryBackward),
  move("End", commands.cursorLineBoundaryForward, commands.selectLineBoundaryForward),
  move("Mod-Home", commands.cursorDocStart, commands.selectDocStart, "Cmd-ArrowUp"),
  move("Mod-End", commands.cursorDocEnd, commands.selectDocEnd, "Cmd-ArrowDown"),
  move("Alt-ArrowUp", commands.moveLineUp, commands.copyLineUp),
  move("Alt-ArrowDown", commands.moveLineDown, commands.copyLineDown),
  move("Enter", breakLine, breakLine),
  { key: "}", run: closeBrace },
  move("Backspace", deleteCharacter(false), deleteCharacter(false)),
  { key: "Delete", run: deleteCharacter(true) },
  { key: "Mod-Backspace", mac: "Alt-Backspace", run: commands.deleteGroupBackward },
  { key: "Mod-Delete", mac: "Alt-Delete", run: commands.deleteGroupForward },
  { mac: "Mod-Backspace", run: commands.deleteLineBoundaryBackward },
  { key: "Shift-Mod-k", run: commands.deleteLine },
  { key: "Mod-a", run: commands.selectAll },
  { key: "Mod-/", run: commands.toggleComment },
  ...commands.historyKeymap,
];
