import fs from 'node:fs';
import path from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { ToolcribError } from '../base/errors';
import { MIB } from '../base/limits';
import { decodeText, encodeText, withoutMark } from '../base/text';
import { causeOfWriteFault, replaceFile } from '../store/disk';
import { FileSnapshot } from '../store/file-snapshot';
import { acquireLock } from '../store/lock';
import { realPathToBe } from '../base/real-path';
import type { Store } from '../store/store';
import { CASE_FILE_BYTES, CASES_VERSION, type PlacedCase } from './case';
import { parseCases } from './parse';
import type { Steps } from './value-paths';

const EMPTY = `{\n  "version": ${CASES_VERSION},\n  "cases": []\n}\n`;

/** A new value for a place below `cases`. One past the last case adds a case. */
export interface CaseEdit {
  at: Steps;
  value: unknown;
}

function tooLarge(verb: string): ToolcribError {
  const message = `The case file ${verb} over the limit of ${CASE_FILE_BYTES / MIB} MiB.`;
  return new ToolcribError('TOO_LARGE', message, {
    hint: 'Keep large input in a file of its own, and use "match" to check only a part of a large result.',
  });
}

function textOf({ stats, bytes }: FileSnapshot): string {
  if (!stats) return '';
  if (stats.size > CASE_FILE_BYTES) throw tooLarge('is');
  if (!bytes) {
    throw new ToolcribError('INVALID_DATA', 'The case file cannot be read.', {
      hint: 'Check that it is a file, and that you may read it.',
    });
  }
  const { text, damagedAt } = decodeText(bytes);
  if (damagedAt !== undefined) {
    throw new ToolcribError('INVALID_DATA', 'The case file is neither UTF-8 nor UTF-16.', {
      hint: 'Save it again as UTF-8.',
    });
  }
  return withoutMark(text);
}

export function readCases(file: string): PlacedCase[] {
  return parseCases(file, textOf(new FileSnapshot(file, CASE_FILE_BYTES)));
}

/** In the encoding that the file had. */
function encodeLike(old: Buffer | undefined, text: string): Buffer {
  const before = decodeText(old ?? Buffer.alloc(0));
  return encodeText(before.text.startsWith('\uFEFF') ? `\uFEFF${text}` : text, before.encoding);
}

function applied(text: string, edits: readonly CaseEdit[]): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return edits.reduce(
    (current, { at, value }) =>
      applyEdits(current, modify(current, ['cases', ...at], value, { formattingOptions })),
    text,
  );
}

async function replace(file: string, bytes: Buffer, mode: number | undefined): Promise<void> {
  try {
    if (mode !== undefined) fs.accessSync(file, fs.constants.W_OK);
    await replaceFile(file, bytes, { mode });
  } catch (error) {
    throw new ToolcribError('INVALID_DATA', `Cannot write ${file}: ${causeOfWriteFault(error)}.`, {
      hint: 'Check that you may write there and that the disk has room. The file was left as it is.',
    });
  }
}

/** Changes only what the edits name: comments, layout and encoding stay. A file with a fault is left alone. */
export async function editCases(
  store: Store,
  file: string,
  editsFor: (cases: PlacedCase[]) => CaseEdit[],
): Promise<void> {
  const real = realPathToBe(file);
  const lock = await acquireLock(path.join(store.stateFolderOf(real), 'cases.lock'));
  try {
    const old = new FileSnapshot(real, CASE_FILE_BYTES);
    const text = textOf(old);
    const edits = editsFor(parseCases(file, text));
    if (edits.length === 0) return;
    if (JSON.stringify(edits).length > CASE_FILE_BYTES) throw tooLarge('would be');
    const changed = applied(text.trim() === '' ? EMPTY : text, edits);
    const bytes = encodeLike(old.bytes, changed);
    if (bytes.length > CASE_FILE_BYTES) throw tooLarge('would be');
    parseCases(file, changed);
    await replace(real, bytes, old.stats?.mode);
  } finally {
    lock.release();
  }
}
