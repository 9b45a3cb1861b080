import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { version } from '../../package.json';
import { tryOr } from '../base/errors';
import { shortHash } from '../base/hash';
import { statOf } from '../base/real-path';
import type { Mechanism } from './mechanism';

/** Remembers that the probe passed, by an empty file whose name stands for all that the result depends on. */
export class Proof {
  private readonly file: string;

  constructor({ name, program = '' }: Mechanism, home: string) {
    const machine = [os.hostname(), os.release(), home, name, program, statOf(program)?.mtimeMs];
    const facts = JSON.stringify([version, process.execPath, process.version, ...machine]);
    this.file = path.join(home, 'cache', `sandbox-proved-${shortHash(facts)}`);
  }

  get exists(): boolean {
    return fs.existsSync(this.file);
  }

  /** Where the home cannot be written, the probe runs again next time. */
  record(passed: boolean): void {
    tryOr(
      () => (passed ? fs.writeFileSync(this.file, '', { mode: 0o600 }) : fs.rmSync(this.file)),
      undefined,
    );
  }
}
