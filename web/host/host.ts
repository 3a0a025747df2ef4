// What the Yew app cannot hold itself: the editors' texts, the worker, and the browser's stores.
// The app calls these methods, and hears back through `listen`.

import { snippets } from "../embed/snippets";
import { describe } from "../loader/errors";
import { Desk, type Pane, type PaneSpot } from "./desk";
import * as drafts from "./drafts";
import type { Problem, Range } from "./editor";
import { Engine } from "./engine";
import * as files from "./files";
import * as link from "./link";
import { completed, opened } from "./opening";
import type { Export, InputFile, Queries, Work } from "./protocol";
import { asString, blank, type Workspace } from "./workspace";

/** How far into the text to look for the includes that dropped files might supply. */
const INCLUDES_WITHIN = 1 << 20;

const UNNAMED = "input.h";

export class Host {
  /** What the worker has said before the app started to listen. */
  private readonly early: object[] = [];
  private emit = (event: object): void => void this.early.push(event);
  private work: Work = {
    view: "explore",
    request: {},
    targets: [],
    oldName: null,
    ignoresPlan: false,
  };
  private settings: { name?: string } = {};
  /** The draft on screen. An example or a link becomes one when it is edited. */
  private draft: drafts.Draft | undefined;
  private unsaved = false;
  private saving: Promise<void> = Promise.resolve();

  private readonly desk = new Desk({
    edited: () => this.edited(),
    cursor: (offset) => this.emit({ cursor: offset }),
    hover: (offset) => this.emit({ hover: offset ?? null }),
    listed: (event) => this.emit(event),
  });

  private readonly engine = new Engine({
    input: () => this.desk.input(this.work),
    ready: (targets) => this.emit({ targets }),
    show: (kind, shown, ticket) => this.emit({ [kind]: [shown, ticket] }),
    busy: (busy) => this.emit({ busy }),
    notice: (text) => this.warn(text),
    failed: (message) => {
      this.emit({ busy: false });
      this.warn(
        `The engine stopped on this input (${message}). Your text is intact, and the next edit starts it again.`,
      );
    },
  });

  /** Opens the link in the address, else the last draft, else `example`. */
  listen(emit: (event: object) => void, example: string): void {
    this.emit = emit;
    this.early.forEach(emit);
    addEventListener("hashchange", () => void this.openLink());
    addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      const under = (event.target as Element).closest?.<HTMLElement>(".pane")?.dataset.pane as Pane;
      this.attempt(
        files.dropped(event.dataTransfer).then((found) => this.openPicked(found, under)),
      );
    });
    const begin = async (): Promise<void> => {
      const [latest] = drafts.list();
      const isOpen = (await this.openLink()) || (latest && (await this.showDraft(latest)));
      if (!isOpen) await this.show(blank(example, {}));
      this.emit({ drafts: drafts.list() });
    };
    this.attempt(begin());
  }

  mount(pane: Pane, parent: Element): void {
    parent.replaceChildren(this.desk.editor(pane).element);
  }

  setWork(work: Work): void {
    this.work = work;
    this.engine.invalidate();
  }

  setSettings(settings: object): void {
    const isNew = JSON.stringify(settings) !== JSON.stringify(this.settings);
    this.settings = settings;
    if (this.draft && isNew) this.save();
  }

  ask(queries: Queries, ticket: number): void {
    this.engine.ask(queries, ticket);
  }

  setLanguage(language: string): void {
    this.desk.setLanguage(language);
  }

  setProblems(problems: (Problem & { spot: PaneSpot })[]): void {
    this.desk.setProblems(problems);
  }

  light(ranges: Range[]): void {
    this.desk.editor("source").light(ranges);
  }

  reveal(spot: PaneSpot, takeFocus: boolean): void {
    this.attempt(this.desk.reveal(spot, takeFocus));
  }

  /** Each text is for the editor of its name, or else it is a file to check or to link. */
  openExample(texts: [string, string][], settings: object): void {
    const asFile = ([name, text]: [string, string]): InputFile =>
      name.endsWith(".wasm") ? { name, wasm: JSON.parse(text) } : { name, text };
    const inEditors = Object.fromEntries(texts.filter(([name]) => !name.includes(".")));
    const inputs = texts.filter(([name]) => name.includes(".")).map(asFile);
    this.forgetLink();
    this.attempt(this.show({ ...blank("", settings), ...inEditors, inputs }));
  }

  openDraft(id: string): void {
    const open = async (): Promise<void> => {
      await this.saving;
      const draft = drafts.list().find((other) => other.id === id);
      if (!draft || !(await this.showDraft(draft)))
        throw new Error("That draft is no longer stored.");
      this.forgetLink();
    };
    this.attempt(open());
  }

  removeDraft(id: string): void {
    if (this.draft?.id === id) this.draft = undefined;
    this.attempt(drafts.remove(id).then(() => this.emit({ drafts: drafts.list() })));
  }

  openFiles(input: HTMLInputElement): void {
    this.attempt(this.openPicked(files.picked(input.files ?? [])));
    input.value = "";
  }

  /** Swaps another of the opened files into the editor. */
  switchFile(name: string): void {
    const swap = async (): Promise<void> => {
      const now = await this.workspace();
      const leaving = { name: this.settings.name ?? UNNAMED, text: await asString(now.source) };
      const source = now.files.find((file) => file.name === name)?.text ?? "";
      const others = [...now.files.filter((file) => file.name !== name), leaving];
      await this.show(
        { ...now, source, files: others, settings: { ...now.settings, name } },
        this.draft,
      );
    };
    this.attempt(swap());
  }

  pickFiles(pane: Pane): void {
    files.choose((found) => this.attempt(this.openPicked(found, pane)));
  }

  addInput(ending: string): void {
    this.attempt(this.desk.addEmptyInput(ending).then(() => this.edited()));
  }

  chooseInput(name: string): void {
    this.attempt(this.desk.chooseInput(name).then(() => this.engine.invalidate()));
  }

  /** The draft keeps the file, and a new one goes on without it. */
  removeInput(): void {
    const remove = (): void => {
      this.draft = undefined;
      this.desk.removeInput();
      this.edited();
    };
    this.attempt(this.saving.then(remove));
  }

  copyToOld(): void {
    this.attempt(this.desk.copyToOld());
  }

  fillPlan(): void {
    const plans = this.exported({ format: "plans" });
    this.attempt(plans.then((text) => this.desk.editor("plan").replace(text)));
  }

  exploreLinked(): void {
    const explore = async (): Promise<void> => {
      const source = await this.exported({ format: "ll" });
      const { inputs } = await this.workspace();
      await this.start({ ...blank(source, { name: "linked.ll" }), inputs });
    };
    this.attempt(explore());
  }

  share(): void {
    const share = async (): Promise<void> => {
      this.emit({ shared: null });
      const workspace = await this.workspace();
      history.replaceState(null, "", await link.encode(workspace));
      const embeds = ["explore", "targets"].includes(this.work.view);
      const markup = embeds ? await snippets(workspace, location.href) : null;
      this.emit({ shared: { link: location.href, snippets: markup } });
      const isCopied = await navigator.clipboard?.writeText(location.href).then(
        () => true,
        () => false,
      );
      this.tell(isCopied ? "The link is copied." : "The link is in the address bar.");
    };
    this.attempt(share());
  }

  copy(what: string, text: string | Promise<Blob>): void {
    const copy = async (): Promise<void> => {
      const plain = typeof text === "string" ? text : await (await text).text();
      if (!navigator.clipboard) throw new Error("Only a page on HTTPS may copy. Use Download.");
      await navigator.clipboard.writeText(plain);
      this.tell(`The ${what} is copied.`);
    };
    this.attempt(copy());
  }

  copyIr(): void {
    this.copy("IR", this.exported({ format: "ll" }));
  }

  copyReview(only?: string): void {
    this.copy("review comment", this.comment(only));
  }

  downloadSvg(name: string, svg: string): void {
    files.download(name, new Blob([svg], { type: "image/svg+xml" }));
  }

  download(name: string, format: Export["format"]): void {
    const contents = format === "markdown" ? this.comment() : this.exported({ format });
    this.attempt(contents.then((blob) => files.download(name, blob)));
  }

  /** It has no link if the texts are too long for one. */
  private async comment(only?: string): Promise<Blob> {
    const fragment = await link.encode(await this.workspace()).catch(() => undefined);
    const address = fragment && new URL(fragment, location.href).href;
    return this.exported({ format: "markdown", link: address, function: only });
  }

  private async exported(wanted: Export): Promise<Blob> {
    const blob = await this.engine.errand({ kind: "export", ...wanted });
    if (blob instanceof Blob) return blob;
    throw new Error("There is nothing to save until the input is complete and has no errors.");
  }

  private tell(text: string): void {
    this.emit({ notice: { text, lasting: false } });
  }

  private warn(text: string): void {
    this.emit({ notice: { text, lasting: true } });
  }

  private attempt(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.warn(describe(error)));
  }

  private workspace(): Promise<Workspace> {
    return this.desk.workspace(this.settings);
  }

  private async show(workspace: Workspace, draft?: drafts.Draft): Promise<void> {
    // What was on screen is saved before anything takes its place.
    await this.saving;
    const { settings, header, plan } = workspace;
    this.draft = draft;
    this.settings = settings;
    this.desk.load(workspace);
    this.emit({ opened: { settings, hasHeader: header !== "", hasPlan: Boolean(plan) } });
    this.engine.invalidate();
  }

  /** Shows it as a new draft. */
  private async start(workspace: Workspace): Promise<void> {
    this.forgetLink();
    await this.show(workspace);
    this.save();
  }

  private async showDraft(draft: drafts.Draft): Promise<boolean> {
    const workspace = await drafts.load(draft.id);
    if (workspace) await this.show(workspace, draft);
    return workspace !== undefined;
  }

  private async openLink(): Promise<boolean> {
    if (!link.isLink(location.hash)) return false;
    const opening = link.decode(location.hash).then((workspace) => this.show(workspace));
    this.attempt(opening);
    return opening.then(
      () => true,
      () => false,
    );
  }

  private async inspect({ path, file }: files.Picked): Promise<InputFile> {
    const wasm = await this.engine.errand({ kind: "inspect", file }).catch((error: Error) => {
      throw new Error(`${path}: ${error.message}.`);
    });
    return { name: path, wasm: wasm as object };
  }

  private async openPicked(found: files.Picked[], pane?: Pane): Promise<void> {
    const { texts, binaries } = await files.read(found);
    const modules = await Promise.all(binaries.map((binary) => this.inspect(binary)));
    const start = this.desk.editor("source").start(INCLUDES_WITHIN);
    const opening = { now: await this.workspace(), start, texts, modules, pane };
    const includes = completed(opening);
    if (!includes) return this.start(await opened(opening));
    this.desk.setIncludes({ files: includes });
    this.edited();
  }

  /** The address must not keep a link to something other than what is on screen. */
  private forgetLink(): void {
    if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  }

  private edited(): void {
    this.engine.invalidate();
    this.forgetLink();
    this.save();
  }

  private title(): string {
    const ofInputs = ["check", "link", "wasm"].includes(this.work.view) && this.desk.inputNames();
    const firstLine = /\S.{0,59}/.exec(this.desk.editor("source").start(2000))?.[0];
    return ofInputs || (this.settings.name ?? firstLine ?? "Empty");
  }

  /** One save at a time; edits made during it are saved by the next. */
  private save(): void {
    if (this.unsaved) return;
    this.unsaved = true;
    const save = async (): Promise<void> => {
      this.unsaved = false;
      const workspace = await this.workspace();
      const before = this.draft;
      this.draft = await drafts.save(before, this.title(), workspace);
      if (before?.id !== this.draft.id || before.title !== this.draft.title)
        this.emit({ drafts: drafts.list() });
    };
    this.saving = this.saving.then(save).catch(() => {
      this.warn("This browser would not store the draft, so it will not survive a reload.");
    });
  }
}
