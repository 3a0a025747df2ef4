// Moves long texts a slice at a time, so that no task on the main thread is long.

import type { Text } from "@codemirror/state";

/** A longer text goes to the worker and into drafts as a blob. */
export const SLICE = 1 << 17;

function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve();
    channel.port2.postMessage(null);
  });
}

/** Each slice of a long text comes in a task of its own. */
export async function* slices(text: string | Blob): AsyncGenerator<string> {
  if (typeof text === "string") {
    for (let from = 0; from < text.length; ) {
      if (text.length > SLICE) await nextTask();
      // Cutting at a line's end keeps a CRLF whole.
      const to = text.indexOf("\n", from + SLICE) + 1 || text.length;
      yield text.slice(from, to);
      from = to;
    }
    return;
  }
  const decoder = new TextDecoder();
  for (let from = 0; from < text.size; from += SLICE) {
    yield decoder.decode(await text.slice(from, from + SLICE).arrayBuffer(), { stream: true });
  }
}

export async function* slicesOf(doc: Text): AsyncGenerator<string> {
  for (let from = 0; from < doc.length; ) {
    // Cutting at a line's end keeps a surrogate pair whole.
    const to = doc.lineAt(Math.min(from + SLICE, doc.length)).to;
    yield doc.sliceString(from, to);
    from = to;
    await nextTask();
  }
}

export async function toBlob(text: AsyncIterable<string>): Promise<Blob> {
  const parts: Blob[] = [];
  for await (const slice of text) parts.push(new Blob([slice]));
  return new Blob(parts);
}
