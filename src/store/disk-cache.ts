import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { hashOf } from '../base/hash';

/** Text that can be worked out again, so an entry that is missing, damaged or unwritable is only a miss. */
export class DiskCache {
  constructor(private readonly folder: string) {}

  get(key: string): string | undefined {
    try {
      const stored = fs.readFileSync(this.fileOf(key), 'utf8');
      const lineEnd = stored.indexOf('\n');
      const text = stored.slice(lineEnd + 1);
      return stored.slice(0, lineEnd) === hashOf(text) ? text : undefined;
    } catch {
      return undefined;
    }
  }

  set(key: string, text: string): void {
    const temporary = path.join(this.folder, `${randomUUID()}.tmp`);
    try {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      fs.writeFileSync(temporary, `${hashOf(text)}\n${text}`, { mode: 0o600 });
      fs.renameSync(temporary, this.fileOf(key));
    } catch {
      fs.unlink(temporary, () => {});
    }
  }

  private fileOf(key: string): string {
    return path.join(this.folder, hashOf(key));
  }
}
