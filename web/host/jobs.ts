// Puts the page's texts into the engine's requests. This runs in the worker.

import { C_FILE, type Includes, type Input, type InputFile, type SourceFile } from "./protocol";
import { asString } from "./workspace";

export interface Request {
  source: string;
  language?: string | null;
  header?: SourceFile;
  plan?: SourceFile;
  files: SourceFile[];
}

async function named(name: string, text: string | Blob): Promise<SourceFile | undefined> {
  const file = { name, text: await asString(text) };
  return file.text.trim() ? file : undefined;
}

function texts(inputs: InputFile[]): Promise<SourceFile[]> {
  const read = async ({ name, text }: InputFile): Promise<SourceFile> => ({
    name,
    text: await asString(text ?? ""),
  });
  return Promise.all(inputs.filter(({ wasm }) => !wasm).map(read));
}

/** The request for the source, with its prototypes and its plan. */
export async function request(input: Input, { files }: Includes): Promise<Request> {
  return {
    ...input.work.request,
    source: await asString(input.source),
    header: await named("prototypes.h", input.header),
    plan: await named("plan.json", input.plan),
    files,
  };
}

/** A `Job` of crates/report. `only` is the one function to explain. */
export async function job(input: Input, includes: Includes, only?: string): Promise<object> {
  const { view, targets, oldName, request: settings } = input.work;
  const plain = { ...settings, calls: [] };
  switch (view) {
    case "explore":
      return { explain: { request: await request(input, includes), function: only } };
    case "targets":
      return { explain: { request: await request(input, includes), targets } };
    case "diff": {
      const [old, source] = [await asString(input.old), await asString(input.source)];
      return {
        diff: {
          old: { ...plain, name: oldName ?? "old", source: old, files: includes.oldFiles },
          new: { ...plain, name: settings.name ?? "new", source, files: includes.files },
          targets,
        },
      };
    }
    case "check": {
      // One of the headers may include another.
      const read = new Map((await texts(input.inputs)).map((file) => [file.name, file]));
      const headers = [...read.values()].filter(({ name }) => !name.endsWith(".ll"));
      const files = [...includes.files, ...headers];
      const inputs = input.inputs.map((file) => read.get(file.name) ?? file);
      return { check: { inputs, settings: { ...plain, name: null, files } } };
    }
    case "link":
      return {
        link: { files: await texts(input.inputs.filter(({ name }) => !C_FILE.test(name))) },
      };
    case "wasm":
      return { wasm: input.inputs[0] ?? {} };
  }
}
