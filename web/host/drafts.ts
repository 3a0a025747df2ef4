// Drafts, kept in this browser. Editing an example, a link or an opened file starts a new draft,
// so nothing that was typed before is overwritten.

import * as database from "idb-keyval";
import { hasOnlyStrings, isWorkspace, size, type Workspace } from "./workspace";

const INDEX = "eightbyte.drafts";
/** Local storage is written at once, so it survives an immediate reload; it is also small. */
const LARGEST_LOCAL = 100_000;

export interface Draft {
  id: string;
  title: string;
  /** When it was saved, in milliseconds since 1970. */
  time: number;
}

function key(id: string): string {
  return `eightbyte.draft.${id}`;
}

function readLocal(name: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(name) ?? "null");
  } catch {
    return null;
  }
}

/** The newest first. */
export function list(): Draft[] {
  const drafts = readLocal(INDEX);
  return Array.isArray(drafts) ? drafts : [];
}

export async function load(id: string): Promise<Workspace | undefined> {
  const stored = readLocal(key(id)) ?? (await database.get(key(id)).catch(() => undefined));
  return isWorkspace(stored) ? stored : undefined;
}

function storeLocally(id: string, workspace: Workspace): boolean {
  if (!hasOnlyStrings(workspace) || size(workspace) > LARGEST_LOCAL) return false;
  try {
    localStorage.setItem(key(id), JSON.stringify(workspace));
    return true;
  } catch {
    return false;
  }
}

/** Saves over `draft`, unless there is none yet or another tab has saved over it since. */
export async function save(
  draft: Draft | undefined,
  title: string,
  workspace: Workspace,
): Promise<Draft> {
  const own = list().find(({ id, time }) => id === draft?.id && time === draft.time);
  const id = own?.id ?? Date.now().toString(36) + Math.random().toString(36).slice(2, 6);
  if (!storeLocally(id, workspace)) {
    await database.set(key(id), workspace);
    localStorage.removeItem(key(id));
  }
  const saved = { id, title, time: Date.now() };
  localStorage.setItem(
    INDEX,
    JSON.stringify([saved, ...list().filter((other) => other.id !== id)]),
  );
  return saved;
}

export async function remove(id: string): Promise<void> {
  localStorage.setItem(INDEX, JSON.stringify(list().filter((draft) => draft.id !== id)));
  localStorage.removeItem(key(id));
  await database.del(key(id));
}
