// Decides what opened or dropped files become, by their kind and by where they were put.

import type { Pane } from "./desk";
import { mainFile, suppliesInclude } from "./files";
import type { InputFile, SourceFile } from "./protocol";
import { SLICE, slices, toBlob } from "./slices";
import { blank, type Workspace } from "./workspace";

interface Settings {
  view?: string;
  name?: string | null;
}

export interface Opening {
  now: Workspace;
  /** The start of the source, for the includes that the files might supply. */
  start: string;
  texts: SourceFile[];
  modules: InputFile[];
  /** The editor that they were dropped on or opened for. */
  pane?: Pane;
}

/** The app fills in what is null. */
const FRESH = { language: null, call: "", assume: null, function: null };

const ends = (ending: RegExp) => (file: SourceFile) => ending.test(file.name);
const [isIr, isPlan, isPatch] = [ends(/\.ll$/i), ends(/\.json$/i), ends(/\.(diff|patch)$/i)];

function withSettings(workspace: Workspace, changes: object): Workspace {
  return { ...workspace, settings: { ...workspace.settings, ...changes } };
}

/** A file takes the place of one with its name. */
function merged<F extends InputFile>(present: F[], added: F[]): F[] {
  return [...new Map([...present, ...added].map((file) => [file.name, file])).values()];
}

async function asInputs({ texts, modules }: Opening): Promise<InputFile[]> {
  const packed = async ({ name, text }: SourceFile): Promise<InputFile> => ({
    name,
    text: text.length > SLICE ? await toBlob(slices(text)) : text,
  });
  return [...(await Promise.all(texts.map(packed))), ...modules];
}

/** The file that no other includes, and the rest. */
function split(texts: SourceFile[]): [SourceFile, SourceFile[]] {
  const main = mainFile(texts) ?? { name: "", text: "" };
  return [main, texts.filter((file) => file !== main)];
}

function intoDiff({ now, texts, pane }: Opening): Workspace {
  const [main, files] = split(texts);
  const [one, other] = texts;
  if (isPatch(main)) {
    const patch = { ...now, source: main.text, files: [], old: "" };
    return withSettings(patch, { view: "diff", name: null, oldName: null, language: null });
  }
  if (
    one &&
    other &&
    texts.length === 2 &&
    !texts.some(({ text }) => suppliesInclude(texts, text, []))
  ) {
    const [old, next] = /old|before/i.test(other.name) ? [other, one] : [one, other];
    const both = { ...now, source: next.text, files: [], old: old.text, oldFiles: [] };
    return withSettings(both, { name: next.name, oldName: old.name, language: null });
  }
  return pane === "old"
    ? withSettings({ ...now, old: main.text, oldFiles: files }, { oldName: main.name })
    : withSettings({ ...now, source: main.text, files }, { name: main.name, language: null });
}

function intoSource({ now, texts }: Opening): Workspace {
  const plan = texts.find(isPlan);
  const [main, files] = split(texts.filter((file) => file !== plan));
  const header = isIr(main) ? mainFile(files.filter(ends(/\.h$/))) : undefined;
  const opened = { ...blank(main.text, now.settings), header: header?.text ?? "", files };
  const settings = { ...FRESH, name: main.name, oldName: null, ignoresPlan: false };
  return withSettings({ ...opened, plan: plan?.text }, settings);
}

/** The includes of the text that is open, if these files supply one that is missing. */
export function completed({ now, start, texts, pane }: Opening): SourceFile[] | undefined {
  const { view = "explore", name } = now.settings as Settings;
  const isForSource = (view === "explore" || view === "targets") && (pane ?? "source") === "source";
  const isMore = texts.every((file) => file.name !== name);
  return isForSource && isMore && suppliesInclude(texts, start, now.files)
    ? merged(now.files, texts)
    : undefined;
}

export async function opened(opening: Opening): Promise<Workspace> {
  const { now, texts, modules, pane } = opening;
  const { view } = now.settings as Settings;
  if (view === "check" || view === "link" || view === "wasm") {
    const added = { ...now, inputs: merged(now.inputs ?? [], await asInputs(opening)) };
    return view === "wasm" && texts.length ? withSettings(added, { view: "check" }) : added;
  }
  if (modules.length) {
    const alone = { ...blank("", now.settings), inputs: await asInputs(opening) };
    return withSettings(alone, { name: null, target: null, view: texts.length ? "check" : "wasm" });
  }
  if (view === "diff" || (texts.length === 1 && texts.every(isPatch))) return intoDiff(opening);
  if (pane === "plan" || texts.every(isPlan)) {
    return withSettings({ ...now, plan: texts[0]?.text }, { view: "explore", ignoresPlan: false });
  }
  if (texts.length > 1 && texts.every(isIr)) {
    return withSettings(
      { ...intoSource(opening), inputs: await asInputs(opening) },
      { view: "link" },
    );
  }
  return intoSource(opening);
}
