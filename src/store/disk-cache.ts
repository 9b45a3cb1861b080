import fs from 'node:fs';
import path from 'node:path';
import { hashOf } from '../base/hash';
import { makePrivateFolder, replaceFile } from './disk';
import { tryOr } from '../base/errors';

/** Text that can be worked out again, so an entry that is missing, damaged or unwritable is only a miss. */
export class DiskCache {
  constructor(private readonly folder: string) {}

  get(key: string): string | undefined {
    const stored = tryOr(() => fs.readFileSync(this.fileOf(key), 'utf8'), '');
    const lineEnd = stored.indexOf('\n');
    const text = stored.slice(lineEnd + 1);
    return stored.slice(0, lineEnd) === hashOf(text) ? text : undefined;
  }

  set(key: string, text: string): void {
    this.write(key, text).catch(() => undefined);
  }

  private async write(key: string, text: string): Promise<void> {
    makePrivateFolder(this.folder);
    await replaceFile(this.fileOf(key), `${hashOf(text)}\n${text}`, { mode: 0o600, flush: false });
  }

  private fileOf(key: string): string {
    return path.join(this.folder, hashOf(key));
  }
}
