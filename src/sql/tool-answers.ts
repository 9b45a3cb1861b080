import fs from 'node:fs';
import path from 'node:path';
import { tryOr } from '../base/errors';
import { hashOf } from '../base/hash';
import { fieldsOf, tryParse } from '../base/json';
import type { WireValue } from '../protocol/sql-values';
import { makePrivateFolder, namesIn } from '../store/disk';

const VERSION = 1;
const KEPT_MS = 24 * 60 * 60_000;

const isExpired = (file: string) => tryOr(() => Date.now() - fs.statSync(file).mtimeMs > KEPT_MS, true);
const remove = (file: string) => tryOr(() => fs.rmSync(file, { force: true }), undefined);

/**
 * What tools have answered one statement that has not yet succeeded. It is on disk, since the retry may come from
 * another process. A line that cannot be written or read only costs one more call.
 */
export class ToolAnswers {
  readonly file: string;
  private readonly answers = new Map<string, WireValue>();
  private isOnDisk = false;

  /** `statement` is all that tells it from another. */
  constructor(
    private readonly folder: string,
    statement: unknown,
  ) {
    this.file = path.join(folder, `${hashOf(JSON.stringify(statement))}.jsonl`);
    const text = isExpired(this.file) ? '' : tryOr(() => fs.readFileSync(this.file, 'utf8'), '');
    const [head, ...lines] = text.split('\n').map(tryParse);
    this.isOnDisk = fieldsOf(head).version === VERSION;
    for (const { call, value } of this.isOnDisk ? lines.map(fieldsOf) : [])
      if (typeof call === 'string' && value !== undefined) this.answers.set(call, value as WireValue);
  }

  get(call: string): WireValue | undefined {
    return this.answers.get(call);
  }

  /** An answer that holds a secret stays in memory. */
  set(call: string, value: WireValue, isSecret: boolean): void {
    this.answers.set(call, value);
    if (isSecret) return;
    tryOr(() => {
      if (!this.isOnDisk) this.create();
      fs.appendFileSync(this.file, `\n${JSON.stringify({ call, value })}`, { mode: 0o600 });
    }, undefined);
  }

  forget(): void {
    remove(this.file);
  }

  private create(): void {
    makePrivateFolder(this.folder);
    const files = namesIn(this.folder).map((name) => path.join(this.folder, name));
    files.filter(isExpired).forEach(remove);
    fs.writeFileSync(this.file, JSON.stringify({ version: VERSION }), { mode: 0o600 });
    this.isOnDisk = true;
  }
}
