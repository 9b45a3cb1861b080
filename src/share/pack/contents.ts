import fs from 'node:fs';
import path from 'node:path';
import { ToolcribError } from '../../base/errors';
import { MIB } from '../../base/limits';

const MAX_MIB = 1024;
const MAX_FILES = 65_000;

/** Files that hold settings and credentials, which never go into a pack. */
export const isPrivateFile = (file: string): boolean =>
  /^(?:\.env(?:\..*)?|.*\.env|\.envrc|\.npmrc|\.netrc|\.yarnrc(?:\.yml)?)$/i.test(path.basename(file));

export const slashed = (file: string): string => file.split(path.sep).join('/');

/** The files of a pack, gathered in a folder until they are archived. */
export class Contents {
  private readonly executable = new Map<string, boolean>();
  private bytes = 0;

  constructor(readonly folder: string) {}

  add(name: string, data: string | Buffer, isExecutable = false): void {
    if (this.executable.has(name)) return;
    this.bytes += Buffer.byteLength(data);
    if (this.bytes > MAX_MIB * MIB || this.executable.size >= MAX_FILES) {
      throw new ToolcribError('TOO_LARGE', `A pack holds at most ${MAX_MIB} MiB in ${MAX_FILES} files.`, {
        hint: 'Pack fewer tools at a time.',
      });
    }
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, data);
    fs.chmodSync(file, isExecutable ? 0o755 : 0o644);
    this.executable.set(name, isExecutable);
  }

  addJson(name: string, value: unknown): void {
    this.add(name, `${JSON.stringify(value, null, 2)}\n`);
  }

  files(): { name: string; isExecutable: boolean }[] {
    return [...this.executable.keys()]
      .sort()
      .map((name) => ({ name, isExecutable: this.executable.get(name)! }));
  }
}
