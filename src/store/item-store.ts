import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { systemCodeOf, ToolcribError } from '../base/errors';
import { fieldsOf, tryParse } from '../base/json';
import { LIMITS } from '../base/limits';
import { explainWriteFault, wholeLines } from './disk';
import type { StoredItems } from './formats';
import { Items, withChange, type ItemChange } from './items';
import type { JsonFile } from './json-file';
import { withLock } from './lock';

// The journal's first line has its version and an id; each further line is an ItemChange. Applying them all a second
// time changes nothing, so a crash between folding the journal into the file and removing it does no harm.

const VERSION = 1;
const HEADER_BYTES = 256;

/** The file's items with the journal's first `offset` bytes applied. */
interface Replay {
  base: StoredItems;
  header: string;
  offset: number;
  items: Items;
}

const isChange = (line: unknown): line is ItemChange =>
  Array.isArray(line) && line.length <= 2 && (line.length === 0 || typeof line[0] === 'string');

/** A script's storage: one JSON file, and a journal that spares a run of changes from rewriting it for each. */
export class ItemStore {
  readonly folder: string;
  private readonly journal: string;
  private replay: Replay | undefined;

  constructor(private readonly file: JsonFile<StoredItems>) {
    this.folder = path.dirname(file.file);
    this.journal = path.join(this.folder, 'storage-journal.jsonl');
  }

  /** Later changes may show in it. */
  get(): StoredItems {
    for (;;) {
      const base = this.file.get();
      this.replay = this.replayOn(base);
      // Otherwise another process has folded the journal meanwhile.
      if (this.file.get() === base) return this.replay?.items.all ?? base;
    }
  }

  /**
   * `check` runs under the lock, on the latest items, and throws to prevent the change. It is on disk when this
   * resolves. Whoever passes `isOneOfMany` calls `fold` afterwards.
   */
  apply(change: ItemChange, check: (items: StoredItems) => void, isOneOfMany: boolean): Promise<void> {
    return this.locked(async () => {
      if (!isOneOfMany && !fs.existsSync(this.journal)) {
        await this.file.update((old) => {
          check(old);
          return withChange(old, change);
        });
        return;
      }
      if ((this.replay?.offset ?? 0) > LIMITS.storageBytes) await this.foldNow();
      const items = this.get();
      check(items);
      (this.replay?.items ?? new Items(items)).checkRoomFor(change);
      this.append(change);
    });
  }

  /** Moves the journal's changes into the file. */
  async fold(signal?: AbortSignal): Promise<void> {
    if (fs.existsSync(this.journal)) await this.locked(() => this.foldNow(), signal);
  }

  private async foldNow(): Promise<void> {
    await this.file.update((base) => this.replayOn(base)?.items.all ?? base);
    fs.rmSync(this.journal, { force: true });
    this.replay = undefined;
  }

  private async locked(work: () => Promise<void>, signal?: AbortSignal): Promise<void> {
    try {
      await withLock(`${this.journal}.lock`, { signal }, work);
    } catch (error) {
      throw explainWriteFault(error, this.file.file);
    }
  }

  private append(change: ItemChange): void {
    const header = this.replay ? [] : [{ version: VERSION, id: randomUUID() }];
    const text = [...header, change].map((line) => `${JSON.stringify(line)}\n`).join('');
    // A crash or a full disk may have left half a line.
    if (fs.existsSync(this.journal) && fs.statSync(this.journal).size !== this.replay?.offset)
      fs.truncateSync(this.journal, this.replay?.offset ?? 0);
    fs.appendFileSync(this.journal, text, { mode: 0o600, flush: true });
  }

  /** Undefined where there is no journal. It reads only the lines that are new. */
  private replayOn(base: StoredItems): Replay | undefined {
    const descriptor = openIfThere(this.journal);
    if (descriptor === undefined) return undefined;
    try {
      const head = wholeLines(descriptor, 0, HEADER_BYTES);
      const start = head.indexOf('\n') + 1;
      if (start === 0) return undefined;
      const header = head.toString('utf8', 0, start);
      const isKnown = this.replay?.base === base && this.replay.header === header;
      if (!isKnown) this.checkVersion(header);
      const replay = isKnown ? this.replay! : { base, header, offset: start, items: new Items(base) };
      const unread = Math.max(0, fs.fstatSync(descriptor).size - replay.offset);
      const lines = wholeLines(descriptor, replay.offset, unread);
      replay.offset += lines.length;
      for (const line of lines.toString().split('\n').slice(0, -1).map(tryParse)) {
        if (isChange(line)) replay.items.apply(line);
        else this.file.onWarning(`A damaged line of ${this.journal} was skipped.`);
      }
      return replay;
    } finally {
      fs.closeSync(descriptor);
    }
  }

  private checkVersion(header: string): void {
    if (!(Number(fieldsOf(tryParse(header)).version) > VERSION)) return;
    throw new ToolcribError('INVALID_DATA', `A newer Toolcrib wrote ${this.journal}.`, {
      hint: 'Update Toolcrib. The file was left as it is.',
    });
  }
}

function openIfThere(file: string): number | undefined {
  try {
    return fs.existsSync(file) ? fs.openSync(file, 'r') : undefined;
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
