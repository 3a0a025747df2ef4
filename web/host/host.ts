// What the Yew app cannot hold itself: the editors' texts, the worker, and the browser's stores.
// The app calls these methods, and hears back through `listen`.

import * as drafts from "./drafts";
import { Editor, type Problem, type Range } from "./editor";
import { Engine } from "./engine";
import * as files from "./files";
import * as link from "./link";
import type { ExportFormat, SourceFile } from "./protocol";
import { blank, sourceText, type Workspace } from "./workspace";

type Pane = "source" | "header";

/** How far into the text to look for the includes that dropped files might supply. */
const INCLUDES_WITHIN = 1 << 20;

const UNNAMED = "input.h";

export class Host {
  /** What the worker has said before the app started to listen. */
  private readonly early: object[] = [];
  private emit = (event: object): void => void this.early.push(event);
  private request: object = {};
  private settings: { name?: string } = {};
  /** The files besides the one in the editor. */
  private files: SourceFile[] = [];
  /** The draft on screen. An example or a link becomes one when it is edited. */
  private draft: drafts.Draft | undefined;
  private unsaved = false;
  private saving: Promise<void> = Promise.resolve();

  private readonly editors: Record<Pane, Editor> = {
    source: new Editor("Source", "Paste C or LLVM IR, or drop files here.", {
      edited: () => this.edited(),
      cursor: (offset) => this.emit({ cursor: offset }),
      hover: (offset) => this.emit({ hover: offset ?? null }),
    }),
    header: new Editor(
      "C prototypes",
      "C prototypes tell what IR cannot: signedness, unions, bit-fields.",
      {
        edited: () => this.edited(),
      },
    ),
  };

  private readonly engine = new Engine({
    input: async () => ({
      source: await this.editors.source.contents(),
      request: this.request,
      header: await this.editors.header.text(),
      files: this.files,
    }),
    ready: (targets) => this.emit({ targets }),
    view: (view, ticket) => this.emit({ view: [view, ticket] }),
    busy: (busy) => this.emit({ busy }),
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
      this.attempt(files.dropped(event.dataTransfer).then((found) => this.openPicked(found)));
    });
    const start = async (): Promise<void> => {
      const [latest] = drafts.list();
      const opened = (await this.openLink()) || (latest && (await this.showDraft(latest)));
      if (!opened) await this.show(blank(example, {}));
      this.emit({ drafts: drafts.list() });
    };
    this.attempt(start());
  }

  mount(pane: Pane, parent: Element): void {
    parent.append(this.editors[pane].element);
  }

  setRequest(request: object): void {
    this.request = request;
    this.engine.invalidate();
  }

  setSettings(settings: object): void {
    const isNew = JSON.stringify(settings) !== JSON.stringify(this.settings);
    this.settings = settings;
    if (this.draft && isNew) this.save();
  }

  ask(query: object, ticket: number): void {
    this.engine.ask(query, ticket);
  }

  setLanguage(language: string): void {
    this.editors.source.setLanguage(language);
  }

  setProblems(pane: Pane, problems: Problem[]): void {
    this.editors[pane].setProblems(problems);
  }

  light(ranges: Range[]): void {
    this.editors.source.light(ranges);
  }

  reveal(pane: Pane, range: Range, takeFocus: boolean): void {
    this.editors[pane].reveal(range, takeFocus);
  }

  openExample(source: string, header: string, settings: object): void {
    this.forgetLink();
    this.attempt(this.show({ ...blank(source, settings), header }));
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
      const leaving = { name: this.settings.name ?? UNNAMED, text: await sourceText(now) };
      const source = now.files.find((file) => file.name === name)?.text ?? "";
      const others = [...now.files.filter((file) => file.name !== name), leaving];
      await this.show(
        { ...now, source, files: others, settings: { ...now.settings, name } },
        this.draft,
      );
    };
    this.attempt(swap());
  }

  share(): void {
    const share = async (): Promise<void> => {
      history.replaceState(null, "", await link.encode(await this.workspace()));
      const isCopied = await navigator.clipboard?.writeText(location.href).then(
        () => true,
        () => false,
      );
      this.tell(isCopied ? "The link is copied." : "The link is in the address bar.");
    };
    this.attempt(share());
  }

  downloadSvg(name: string, svg: string): void {
    files.download(name, new Blob([svg], { type: "image/svg+xml" }));
  }

  downloadIr(name: string, format: ExportFormat): void {
    this.attempt(this.exported(format).then((blob) => files.download(name, blob)));
  }

  copyIr(): void {
    const copy = async (): Promise<void> => {
      await navigator.clipboard.writeText(await (await this.exported("ll")).text());
      this.tell("The IR is copied.");
    };
    this.attempt(copy());
  }

  private async exported(format: ExportFormat): Promise<Blob> {
    const blob = await this.engine.export(format);
    if (!blob) throw new Error("There is nothing to save until the errors are mended.");
    return blob;
  }

  private tell(text: string): void {
    this.emit({ notice: { text, lasting: false } });
  }

  private warn(text: string): void {
    this.emit({ notice: { text, lasting: true } });
  }

  private attempt(work: Promise<unknown>): void {
    work.catch((error: unknown) =>
      this.warn(error instanceof Error ? error.message : String(error)),
    );
  }

  private async workspace(): Promise<Workspace> {
    const [source, header] = [
      await this.editors.source.contents(),
      await this.editors.header.text(),
    ];
    return { ...blank("", this.settings), source, header, files: this.files };
  }

  private async show(workspace: Workspace, draft?: drafts.Draft): Promise<void> {
    // What was on screen is saved before anything takes its place.
    await this.saving;
    this.draft = draft;
    this.files = workspace.files;
    this.settings = workspace.settings;
    this.editors.source.load(workspace.source);
    this.editors.header.load(workspace.header);
    this.emit({ files: this.files.map(({ name }) => name) });
    this.emit({
      opened: { settings: workspace.settings, hasHeader: workspace.header !== "" },
    });
    this.engine.invalidate();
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

  private async openPicked(found: files.Picked[]): Promise<void> {
    const all = await files.read(found);
    const isOpen = ({ name }: SourceFile): boolean => name === this.settings.name;
    if (
      !all.some(isOpen) &&
      files.suppliesInclude(all, this.editors.source.start(INCLUDES_WITHIN), this.files)
    ) {
      const kept = this.files.filter((file) => all.every(({ name }) => name !== file.name));
      this.files = [...kept, ...all];
      this.emit({ files: this.files.map(({ name }) => name) });
      return this.edited();
    }
    const main = files.mainFile(all);
    if (!main) return;
    const others = all.filter((file) => file !== main);
    const header = main.name.endsWith(".ll")
      ? files.mainFile(others.filter(({ name }) => name.endsWith(".h")))
      : undefined;
    const settings = {
      ...this.settings,
      name: main.name,
      language: null,
      call: "",
      assume: null,
      function: null,
    };
    this.forgetLink();
    await this.show({ ...blank(main.text, settings), header: header?.text ?? "", files: others });
    this.save();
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

  /** One save at a time; edits made during it are saved by the next. */
  private save(): void {
    if (this.unsaved) return;
    this.unsaved = true;
    const save = async (): Promise<void> => {
      this.unsaved = false;
      const workspace = await this.workspace();
      const firstLine = /\S.{0,59}/.exec(this.editors.source.start(2000))?.[0];
      const before = this.draft;
      this.draft = await drafts.save(before, this.settings.name ?? firstLine ?? "Empty", workspace);
      if (before?.id !== this.draft.id || before.title !== this.draft.title)
        this.emit({ drafts: drafts.list() });
    };
    this.saving = this.saving.then(save).catch(() => {
      this.warn("This browser would not store the draft, so it will not survive a reload.");
    });
  }
}
