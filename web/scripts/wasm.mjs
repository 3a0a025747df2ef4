// Just enough of WebAssembly's binary format to give a module's functions other bodies.

const CODE_SECTION = 10;
const FUNCTION_NAMES = 1;

/** @typedef {{ name: string, code: Buffer }} Body */

class Reader {
  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.rest = bytes;
  }

  /** @type {(length: number) => Buffer} */
  take(length) {
    const taken = this.rest.subarray(0, length);
    this.rest = this.rest.subarray(length);
    return taken;
  }

  /** @type {() => number} */
  number() {
    const bytes = this.take(this.rest.findIndex((byte) => byte < 0x80) + 1);
    return bytes.reduceRight((value, byte) => value * 0x80 + (byte & 0x7f), 0);
  }

  sized() {
    return this.take(this.number());
  }

  /** @type {<T>(item: () => T) => T[]} */
  vector(item) {
    return Array.from({ length: this.number() }, item);
  }

  sections() {
    const sections = [];
    while (this.rest.length > 0) sections.push({ id: this.number(), contents: this.sized() });
    return sections;
  }
}

/**
 * Unsigned LEB128.
 * @type {(value: number) => number[]}
 */
export function number(value) {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...number(value >>> 7)];
}

/** @type {(parts: Buffer[]) => Buffer} */
function sized(parts) {
  const contents = Buffer.concat(parts);
  return Buffer.concat([Buffer.from(number(contents.length)), contents]);
}

/**
 * The names of the functions that the module defines, in the order of their bodies.
 * @type {(bytes: Buffer<ArrayBuffer>) => (index: number) => string}
 */
function namer(bytes) {
  const module = new WebAssembly.Module(bytes);
  const imported = WebAssembly.Module.imports(module).filter(({ kind }) => kind === "function");
  const [section] = WebAssembly.Module.customSections(module, "name");
  const parts = new Reader(Buffer.from(section ?? new ArrayBuffer(0))).sections();
  const list = parts.find(({ id }) => id === FUNCTION_NAMES);
  if (!list) throw new Error("the module's functions have no names");
  const reader = new Reader(list.contents);
  const names = new Map(reader.vector(() => [reader.number(), reader.sized().toString()]));
  return (index) => names.get(imported.length + index) ?? "";
}

/** @type {(bytes: Buffer<ArrayBuffer>, code: (body: Body, index: number) => Buffer) => Buffer} */
export function withCode(bytes, code) {
  const nameOf = namer(bytes);
  /** @type {(whole: Buffer, index: number) => Buffer} */
  const rewritten = (whole, index) => {
    const reader = new Reader(whole);
    reader.vector(() => [reader.number(), reader.number()]);
    const locals = whole.subarray(0, whole.length - reader.rest.length);
    return sized([locals, code({ name: nameOf(index), code: reader.rest }, index)]);
  };
  const module = new Reader(bytes);
  const header = module.take(8);
  const sections = module.sections().flatMap(({ id, contents }) => {
    if (id !== CODE_SECTION) return [Buffer.of(id), sized([contents])];
    const reader = new Reader(contents);
    const bodies = reader.vector(() => reader.sized()).map(rewritten);
    return [Buffer.of(id), sized([Buffer.from(number(bodies.length)), ...bodies])];
  });
  return Buffer.concat([header, ...sections]);
}
