// Only an editor can open its SecretStorage. So a move changes which entry there belongs to which script, and never
// the entries, and works the same from the command line.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isRecord } from '../base/json';
import { isStringList, isStringRecord } from '../store/formats';
import type { Format, JsonFile } from '../store/json-file';
import type { Store } from '../store/store';

export interface Move {
  from: string;
  to: string;
}

interface Moves {
  /** By script file: the key of its secrets in the editor, where that is not the file's path. */
  secretKeys: Record<string, string>;
  /** By former script file. */
  movedTo: Record<string, string>;
  /** The keys of forgotten secrets that no editor has deleted yet. */
  forgotten: string[];
}

const MOVES: Format<Moves> = {
  subject: 'moved scripts',
  version: 1,
  empty: { secretKeys: {}, movedTo: {}, forgotten: [] },
  read(data) {
    if (!isRecord(data)) return undefined;
    const { secretKeys, movedTo, forgotten } = data;
    const wellFormed = isStringRecord(secretKeys) && isStringRecord(movedTo) && isStringList(forgotten);
    return wellFormed ? { secretKeys, movedTo, forgotten } : undefined;
  },
};

/** How many of the latest paths are always remembered. */
export const REMEMBERED_PATHS = 1000;

/** Entries are kept in the order in which they were last set. */
function setLast(entries: Record<string, string>, key: string, value: string): void {
  delete entries[key];
  entries[key] = value;
}

/** Where scripts were moved to, and what that means for the secrets that an editor keeps. */
export class MoveLog {
  private readonly file: JsonFile<Moves>;

  constructor(private readonly store: Store) {
    this.file = store.fileIn(store.home, 'moves.json', MOVES);
  }

  secretKeyOf(scriptFile: string): string {
    return this.file.get().secretKeys[scriptFile] ?? scriptFile;
  }

  /** The file itself, unless it is gone and is known to have moved. */
  currentPathOf(scriptFile: string): string {
    const next = fs.existsSync(scriptFile) ? undefined : this.file.get().movedTo[scriptFile];
    return next ? this.currentPathOf(next) : scriptFile;
  }

  async add(moves: readonly Move[]): Promise<void> {
    await this.edit((log) => {
      for (const { from, to } of moves) {
        setLast(log.secretKeys, to, log.secretKeys[from] ?? from);
        setLast(log.secretKeys, from, randomUUID());
        setLast(log.movedTo, from, to);
        delete log.movedTo[to];
      }
    });
  }

  async forget(scriptFile: string): Promise<void> {
    await this.edit((log) => {
      log.forgotten.push(log.secretKeys[scriptFile] ?? scriptFile);
      setLast(log.secretKeys, scriptFile, randomUUID());
      delete log.movedTo[scriptFile];
    });
  }

  /** For the editor, which deletes the entry of each key. */
  async deleteForgotten(deleteEntry: (key: string) => PromiseLike<void>): Promise<void> {
    const keys = this.file.get().forgotten;
    if (keys.length === 0) return;
    for (const key of keys) await deleteEntry(key);
    await this.edit((log) => (log.forgotten = log.forgotten.filter((key) => !keys.includes(key))));
  }

  private edit(change: (log: Moves) => void): Promise<Moves> {
    return this.file.update((old) => {
      const log = structuredClone(old);
      change(log);
      this.trim(log);
      return log;
    });
  }

  /** Drops old entries, except where that would part a script from its secrets, or give them to another. */
  private trim({ secretKeys, movedTo, forgotten }: Moves): void {
    for (const file of Object.keys(movedTo).slice(0, -REMEMBERED_PATHS)) delete movedTo[file];
    const keysInUse = new Set([...Object.values(secretKeys), ...forgotten]);
    for (const [file, key] of Object.entries(secretKeys).slice(0, -REMEMBERED_PATHS)) {
      if (keysInUse.has(file) || path.isAbsolute(key)) continue;
      if (![file, this.store.stateFolderOf(file)].some(fs.existsSync)) delete secretKeys[file];
    }
  }
}
