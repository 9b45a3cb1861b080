import fs from 'node:fs';
import { tryOr } from '../base/errors';
import { statOf } from '../base/real-path';

/** Two saves within one tick of the file system's clock can share a timestamp. One without fractions may be FAT's. */
const clockTickMs = ({ mtimeMs }: fs.Stats) => (Number.isInteger(mtimeMs) ? 2000 : 100);

/** Changes when the file does, except within one tick of that clock. */
export function stampOf(stats: fs.Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

function bytesOf(file: string, stats: fs.Stats | undefined, maxBytes: number): Buffer | undefined {
  if (!stats?.isFile() || stats.size > maxBytes) return undefined;
  return tryOr(() => fs.readFileSync(file), undefined);
}

/** A file as it was at one moment, with a cheap and certain way to tell whether it has changed since. */
export class FileSnapshot {
  readonly stats: fs.Stats | undefined;
  /** Undefined where the file is missing, unreadable, no regular file, or over `maxBytes`. */
  readonly bytes: Buffer | undefined;
  private comparedAt = Date.now();

  constructor(
    readonly file: string,
    private readonly maxBytes: number = Infinity,
  ) {
    this.stats = statOf(file);
    this.bytes = bytesOf(file, this.stats, maxBytes);
  }

  isCurrent(): boolean {
    const before = this.stats;
    // Several times quicker than a stat that fails.
    if (!before) return !fs.existsSync(this.file);
    const now = statOf(this.file);
    if (!now || stampOf(now) !== stampOf(before)) return false;
    if (!this.bytes || this.comparedAt - Math.max(now.mtimeMs, now.ctimeMs) > clockTickMs(now)) return true;
    const checkedAt = Date.now();
    if (!bytesOf(this.file, now, this.maxBytes)?.equals(this.bytes)) return false;
    this.comparedAt = checkedAt;
    return true;
  }
}
