// The page's end of the worker: one request at a time, and only ever the newest.

import type { Errand, FromWorker, Includes, Input, Queries, ToWorker } from "./protocol";

/** Work that has run this long shows progress, and an edit cancels it. */
const PATIENCE_MS = 150;

const INTERRUPTED = "the engine was restarted before it had finished; try again";

export interface EngineListener {
  input(): Promise<Input>;
  ready(targets: unknown): void;
  show(kind: "view" | "sheet", shown: unknown, ticket: number): void;
  busy(busy: boolean): void;
  notice(text: string): void;
  failed(message: string): void;
}

export class Engine {
  private worker = this.spawn();
  private query: { queries: Queries; ticket: number } | undefined;
  /** What has changed since the worker was last told. */
  private stale = { input: true, query: true };
  private sentIncludes: Includes | undefined;
  private running: { ticket: number; slow: boolean; timer: number } | undefined;
  private errands: { resolve(result: unknown): void; reject(error: Error): void }[] = [];
  private whenIdle: (() => void)[] = [];
  private crashes = 0;
  /** A worker that is still fetching a module has done no work worth cancelling. */
  private isReady = false;

  constructor(private readonly listener: EngineListener) {}

  /** The text or the settings have changed. */
  invalidate(): void {
    this.stale.input = true;
    this.crashes = 0;
    if (this.running?.slow && this.isReady) this.restart();
    this.schedule();
  }

  ask(queries: Queries, ticket: number): void {
    this.query = { queries, ticket };
    this.stale.query = true;
    this.schedule();
  }

  /** Waits for work under way, so that an export is of the text as it stands. */
  async errand(errand: Errand): Promise<unknown> {
    if (this.running) await new Promise<void>((resolve) => this.whenIdle.push(resolve));
    this.post(errand);
    return new Promise((resolve, reject) => this.errands.push({ resolve, reject }));
  }

  private spawn(): Worker {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = (event: MessageEvent<FromWorker>) => this.receive(event.data);
    worker.onerror = (event) => {
      event.preventDefault();
      this.receive({ kind: "crash", message: event.message || "it could not be loaded" });
    };
    return worker;
  }

  private post(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private restart(): void {
    this.worker.onmessage = null;
    this.worker.onerror = null;
    this.worker.terminate();
    this.worker = this.spawn();
    this.isReady = false;
    clearTimeout(this.running?.timer);
    this.running = undefined;
    this.sentIncludes = undefined;
    this.stale.input = true;
    for (const { reject } of this.errands.splice(0)) reject(new Error(INTERRUPTED));
  }

  private giveUp(message: string): void {
    this.listener.failed(message);
    for (const resolve of this.whenIdle.splice(0)) resolve();
  }

  /** Changes made in one task, such as a new text with its settings, go as one request. */
  private schedule(): void {
    queueMicrotask(() => void this.run());
  }

  private async run(): Promise<void> {
    if (this.running || !this.query || this.crashes > 1) return;
    if (!this.stale.input && !this.stale.query) {
      this.listener.busy(false);
      for (const resolve of this.whenIdle.splice(0)) resolve();
      return;
    }
    const { queries, ticket } = this.query;
    const rereads = this.stale.input;
    this.stale = { input: false, query: false };
    const running = { ticket, slow: false, timer: 0 };
    running.timer = window.setTimeout(() => {
      running.slow = true;
      this.listener.busy(true);
      if (this.stale.input) this.invalidate();
    }, PATIENCE_MS);
    this.running = running;

    const input = rereads ? await this.listener.input() : undefined;
    if (this.running !== running) return;
    const includes = input?.includes === this.sentIncludes ? undefined : input?.includes;
    this.sentIncludes = includes ?? this.sentIncludes;
    this.post({ kind: "view", input: input && { ...input, includes }, queries });
  }

  private receive(message: FromWorker): void {
    switch (message.kind) {
      case "loading":
        this.isReady = false;
        return;
      case "ready":
        this.isReady = true;
        this.listener.ready(message.targets);
        return;
      case "notice":
        this.listener.notice(message.text);
        return;
      case "done": {
        const errand = this.errands.shift();
        if (message.failure) errand?.reject(new Error(message.failure));
        else errand?.resolve(message.result);
        return;
      }
      case "view":
      case "sheet": {
        const ticket = this.running?.ticket ?? 0;
        clearTimeout(this.running?.timer);
        this.running = undefined;
        this.crashes = 0;
        this.listener.show(message.kind, message.shown, ticket);
        break;
      }
      case "crash":
        // The same input gets one more try; after that, the next edit does.
        this.crashes += 1;
        if (this.crashes <= 2) this.restart();
        if (this.crashes > 1) this.giveUp(message.message);
    }
    this.schedule();
  }
}
