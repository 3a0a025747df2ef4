// Every text that is open: those in the editors, and the files beside them.

import { Editor, type EditorListener, type Problem, type Spot } from "./editor";
import type { Includes, Input, InputFile, Work } from "./protocol";
import { blank, type Workspace } from "./workspace";

export type Pane = "source" | "header" | "plan" | "old" | "input";

export interface PaneSpot extends Spot {
  pane: Pane;
  file: string | null;
}

export interface DeskListener extends Required<EditorListener> {
  /** The list of files has changed, or which of them is in the editor. */
  listed(event: object): void;
}

const LABELS: Record<Pane, [label: string, hint: string]> = {
  source: ["Source", "Paste C, C++ or LLVM IR, or drop files here."],
  header: ["C prototypes", "C prototypes tell what IR cannot: signedness, unions, bit-fields."],
  plan: ["Plan", "Paste plans, or the output of `explain --format json`."],
  old: ["Old version", "Paste the old version, or leave this empty beside a hunk."],
  input: ["Chosen file", "Paste a header or LLVM IR."],
};

export class Desk {
  includes: Includes = { files: [], oldFiles: [] };
  /** The chosen one's text is out of date while it is in the editor. */
  private inputs: InputFile[] = [];
  private chosen: InputFile | undefined;
  private readonly editors = new Map<Pane, Editor>();
  private language = "c";
  private problems: (Problem & { spot: PaneSpot })[] = [];

  constructor(private readonly listener: DeskListener) {}

  /** Each is made when it is first needed. */
  editor(pane: Pane): Editor {
    const made = this.editors.get(pane);
    if (made) return made;
    const { edited } = this.listener;
    const editor = new Editor(...LABELS[pane], pane === "source" ? this.listener : { edited });
    if (pane === "source" || pane === "old") editor.setLanguage(this.language);
    this.editors.set(pane, editor);
    return editor;
  }

  private async contents(pane: Pane): Promise<string | Blob> {
    return (await this.editors.get(pane)?.contents()) ?? "";
  }

  private async header(): Promise<string> {
    return (await this.editors.get("header")?.text()) ?? "";
  }

  private async currentInputs(): Promise<InputFile[]> {
    const { inputs, chosen } = this;
    if (chosen && !chosen.wasm) chosen.text = await this.contents("input");
    return inputs.map((file) => ({ ...file }));
  }

  load(workspace: Workspace): void {
    const { source, header, plan = "", old = "", files, oldFiles = [], inputs = [] } = workspace;
    const texts = { source, header, plan, old };
    for (const pane of ["source", "header", "plan", "old"] as const) {
      if (texts[pane] || this.editors.has(pane)) this.editor(pane).load(texts[pane]);
    }
    this.setIncludes({ files, oldFiles });
    const isWasmView = (workspace.settings as { view?: string }).view === "wasm";
    this.setInputs(inputs, (isWasmView && inputs.findLast(({ wasm }) => wasm)) || inputs[0]);
  }

  /** What is empty and was added to the format later is left out. */
  async workspace(settings: object): Promise<Workspace> {
    const { files, oldFiles } = this.includes;
    const [source, header, plan, old, inputs] = await Promise.all([
      this.contents("source"),
      this.header(),
      this.contents("plan"),
      this.contents("old"),
      this.currentInputs(),
    ]);
    return {
      ...blank(source, settings),
      header,
      files,
      ...(plan ? { plan } : {}),
      ...(old ? { old, oldFiles } : {}),
      ...(inputs.length ? { inputs } : {}),
    };
  }

  /** The texts that this work reads. */
  async input(work: Work): Promise<Input> {
    const { view, ignoresPlan } = work;
    const empty = { work, source: "", header: "", plan: "", old: "", inputs: [] };
    const input: Input = { ...empty, includes: this.includes };
    if (view === "wasm") return { ...input, inputs: this.chosen?.wasm ? [this.chosen] : [] };
    if (view === "check" || view === "link")
      return { ...input, inputs: await this.currentInputs() };
    input.source = await this.contents("source");
    if (view === "diff") return { ...input, old: await this.contents("old") };
    if (view === "explore" && !ignoresPlan) input.plan = await this.contents("plan");
    return { ...input, header: await this.header() };
  }

  setIncludes(includes: Partial<Includes>): void {
    this.includes = { ...this.includes, ...includes };
    this.listener.listed({ files: this.includes.files.map(({ name }) => name) });
  }

  private setInputs(inputs: InputFile[], chosen: InputFile | undefined): void {
    this.inputs = inputs;
    this.chosen = chosen;
    const isText = chosen !== undefined && !chosen.wasm;
    if (isText) {
      this.editor("input").load(chosen.text ?? "");
      this.editor("input").setLanguage(chosen.name.endsWith(".ll") ? "llvm" : "c++");
      this.setProblems(this.problems);
    }
    const names = inputs.map(({ name }) => name);
    this.listener.listed({ inputs: { names, chosen: chosen?.name ?? "", isText } });
  }

  async chooseInput(name: string | null): Promise<void> {
    if (name === this.chosen?.name) return;
    const inputs = await this.currentInputs();
    this.setInputs(inputs, inputs.find((file) => file.name === name) ?? inputs[0]);
  }

  async addEmptyInput(ending: string): Promise<void> {
    const inputs = await this.currentInputs();
    const stem = ending === "ll" ? "module" : "header";
    let number = 1;
    while (inputs.some(({ name }) => name === `${stem}${number}.${ending}`)) number += 1;
    const added = { name: `${stem}${number}.${ending}`, text: "" };
    this.setInputs([...inputs, added], added);
  }

  removeInput(): void {
    const rest = this.inputs.filter((file) => file !== this.chosen);
    this.setInputs(rest, rest[0]);
  }

  /** What to call a draft that has only such files. */
  inputNames(): string {
    return this.inputs
      .slice(0, 3)
      .map(({ name }) => name)
      .join(", ");
  }

  /** Makes a diff's old version the same as its new one, or the other way if that is empty. */
  async copyToOld(): Promise<void> {
    const [source, old] = [await this.contents("source"), await this.contents("old")];
    if (source) this.setIncludes({ oldFiles: this.includes.files });
    this.editor(source ? "old" : "source").replace(source || old);
  }

  setLanguage(language: string): void {
    this.language = language;
    for (const pane of ["source", "old"] as const) this.editors.get(pane)?.setLanguage(language);
  }

  setProblems(problems: (Problem & { spot: PaneSpot })[]): void {
    this.problems = problems;
    for (const [pane, editor] of this.editors) {
      const isHere = ({ spot }: { spot: PaneSpot }): boolean =>
        spot.pane === pane && (pane !== "input" || spot.file === this.chosen?.name);
      void editor.setProblems(problems.filter(isHere));
    }
  }

  async reveal(spot: PaneSpot, takeFocus: boolean): Promise<void> {
    if (spot.pane === "input") await this.chooseInput(spot.file);
    await this.editor(spot.pane).reveal(spot, takeFocus);
  }
}
