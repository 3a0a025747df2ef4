// Reads files that were picked or dropped, and hands out downloads.

import { C_FILE, type SourceFile } from "./protocol";

const MOST_FILES = 5000;
const MOST_BYTES = 128 * 1024 * 1024;
/** In a folder, other files are passed over. */
const isSource = (name: string): boolean => C_FILE.test(name) || /\.ll$/i.test(name);

export interface Picked {
  path: string;
  file: File;
}

export function picked(files: Iterable<File>): Picked[] {
  const wanted = [...files].filter((file) => !file.webkitRelativePath || isSource(file.name));
  return wanted.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

async function walk(entry: FileSystemEntry, found: Picked[], isNamed: boolean): Promise<void> {
  if (entry.isFile && (isNamed || isSource(entry.name))) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    found.push({ path: entry.fullPath.slice(1), file });
  } else if (entry.isDirectory && !entry.name.startsWith(".")) {
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const next = (): Promise<FileSystemEntry[]> =>
      new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (
      let batch = await next();
      batch.length && found.length <= MOST_FILES;
      batch = await next()
    ) {
      for (const child of batch) await walk(child, found, false);
    }
  }
}

export async function dropped(transfer: DataTransfer): Promise<Picked[]> {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) return picked(transfer.files);
  const found: Picked[] = [];
  for (const entry of entries) if (entry) await walk(entry, found, true);
  return found;
}

/** `FileReader` heeds a byte-order mark, UTF-16's too. */
function text(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsText(file);
  });
}

async function isWasm({ path, file }: Picked): Promise<boolean> {
  return !isSource(path) && (/\.wasm$/i.test(path) || (await file.slice(0, 4).text()) === "\0asm");
}

/** Reads the texts, and sets the WebAssembly files apart. */
export async function read(files: Picked[]): Promise<{ texts: SourceFile[]; binaries: Picked[] }> {
  if (files.length === 0) throw new Error("There is no C, C++ or LLVM IR file there.");
  const bytes = files.reduce((sum, { file }) => sum + file.size, 0);
  if (files.length > MOST_FILES || bytes > MOST_BYTES) {
    throw new Error("That is too much to open: the limit is 5,000 files and 128 MB.");
  }
  const isBinary = await Promise.all(files.map(isWasm));
  const sources = files.filter((_, at) => !isBinary[at]);
  const texts = sources.map(async ({ path, file }) => ({ name: path, text: await text(file) }));
  return { texts: await Promise.all(texts), binaries: files.filter((_, at) => isBinary[at]) };
}

/** Asks for files. Nothing happens if the user chooses none. */
export function choose(then: (found: Picked[]) => void): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => then(picked(input.files ?? []));
  input.click();
}

function base(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The names, without their folders, that these texts include. */
function included(texts: string[]): Set<string> {
  const lines = texts.flatMap((text) => [...text.matchAll(/#[ \t]*include[ \t]*["<]([^">\n]+)/g)]);
  return new Set(lines.map((line) => base(line[1] ?? "")));
}

/** The file to show first: IR if there is any, else the shallowest one that no other includes. */
export function mainFile(files: SourceFile[]): SourceFile | undefined {
  const wanted = included(files.length > 1 ? files.map(({ text }) => text) : []);
  const rank = ({ name }: SourceFile): number =>
    name.endsWith(".ll") ? 0 : name.split("/").length + (wanted.has(base(name)) ? 1000 : 0);
  return files.toSorted((one, other) => rank(one) - rank(other))[0];
}

/** Whether `added` has a file that `source` or `present` includes and that is not yet there. */
export function suppliesInclude(
  added: SourceFile[],
  source: string,
  present: SourceFile[],
): boolean {
  const missing = included([source, ...present.map(({ text }) => text)]);
  for (const { name } of present) missing.delete(base(name));
  return added.some(({ name }) => missing.has(base(name)));
}

export function download(name: string, blob: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
