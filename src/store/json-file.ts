import fs from 'node:fs';
import { messageOf, ToolcribError, tryOr } from '../base/errors';
import { isRecord } from '../base/json';
import { MIB } from '../base/limits';
import { explainWriteFault, replaceFile } from './disk';
import { FileSnapshot } from './file-snapshot';
import { tryLock, withLock } from './lock';

export interface Format<T> {
  /** What the file holds, for messages: "grants". */
  subject: string;
  version: number;
  empty: T;
  /** The value that parsed JSON stands for, or undefined if it has the wrong shape. */
  read(data: unknown, version: number): T | undefined;
  maxBytes?: number;
}

export function pastLimit({ subject, maxBytes = Infinity }: Format<unknown>): ToolcribError {
  return new ToolcribError('TOO_LARGE', `The ${subject} would pass the limit of ${maxBytes / MIB} MiB.`, {
    hint: "Remove some items, or keep large data in files in the script's own folder.",
  });
}

/** `{ "version": 1, "data": … }` on disk, shared safely between processes. */
export class JsonFile<T> {
  private cached?: { snapshot: FileSnapshot; value: T };

  constructor(
    readonly file: string,
    private readonly format: Format<T>,
    readonly onWarning: (message: string) => void = () => {},
  ) {}

  /** The same object for as long as the file is unchanged. */
  get(): T {
    if (this.cached?.snapshot.isCurrent()) return this.cached.value;
    const snapshot = new FileSnapshot(this.file);
    const value = this.valueIn(snapshot);
    if (value === undefined) this.setAsideIfFree(snapshot);
    this.cached = { snapshot, value: value ?? this.format.empty };
    return this.cached.value;
  }

  /** `change` runs under the lock, on the latest value. If it throws, nothing is written. */
  async update(change: (old: T) => T, signal?: AbortSignal): Promise<T> {
    try {
      return await withLock(`${this.file}.lock`, { signal }, async () => {
        const old = this.valueIn(new FileSnapshot(this.file));
        if (old === undefined) this.setAside();
        const text = this.textOf(change(old ?? this.format.empty));
        await replaceFile(this.file, text, { mode: 0o600, draft: `${this.file}.draft` });
        return this.get();
      });
    } catch (error) {
      throw explainWriteFault(error, this.file);
    }
  }

  /** Undefined where the file is damaged. */
  private valueIn({ stats, bytes }: FileSnapshot): T | undefined {
    const { subject, version, empty } = this.format;
    if (!stats) return empty;
    if (!bytes) {
      throw new ToolcribError('INVALID_DATA', `Cannot read the ${subject} in ${this.file}.`, {
        hint: 'Check that it is a file, and that you may read it.',
      });
    }
    const stored: unknown = tryOr(
      () => JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)),
      null,
    );
    if (!isRecord(stored) || typeof stored.version !== 'number') return undefined;
    if (stored.version > version) {
      throw new ToolcribError(
        'INVALID_DATA',
        `A newer Toolcrib wrote the ${subject} in ${this.file} (format ${stored.version}; this one reads ${version}).`,
        { hint: 'Update Toolcrib. The file was left as it is.' },
      );
    }
    return this.format.read(stored.data, stored.version);
  }

  private textOf(data: T): string {
    const { subject, version, maxBytes = Infinity } = this.format;
    const json = JSON.stringify(data);
    if (Buffer.byteLength(json) > maxBytes) throw pastLimit(this.format);
    // What is written must be readable, or the next reader would take the whole file for damaged.
    if (this.format.read(JSON.parse(json), version) === undefined) {
      throw new ToolcribError('INVALID_PARAMS', `These ${subject} have the wrong shape and were not stored.`);
    }
    return `{"version":${version},"data":${json}}\n`;
  }

  private setAside(): void {
    const aside = `${this.file}.damaged-${Date.now()}`;
    fs.renameSync(this.file, aside);
    this.onWarning(
      `The file of ${this.format.subject} was damaged and starts afresh. The old one is ${aside}.`,
    );
  }

  /** A reader does not wait: whoever holds the lock meets the same damage. */
  private setAsideIfFree(damaged: FileSnapshot): void {
    try {
      const lock = tryLock(`${this.file}.lock`);
      try {
        if (lock && damaged.isCurrent()) this.setAside();
      } finally {
        lock?.release();
      }
    } catch (error) {
      this.onWarning(
        `${this.file} is damaged and is ignored. It could not be set aside: ${messageOf(error)}`,
      );
    }
  }
}
