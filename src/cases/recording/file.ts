import fs from 'node:fs';
import path from 'node:path';
import { messageOf, ToolcribError } from '../../base/errors';
import { isRecord } from '../../base/json';
import { MIB } from '../../base/limits';
import { realPathToBe } from '../../base/real-path';
import { decodeText, withoutMark } from '../../base/text';
import { recordingFileFor } from '../../catalog/case-files';
import { causeOfWriteFault, replaceFile } from '../../store/disk';
import { FileSnapshot } from '../../store/file-snapshot';
import { isStringList, isStringRecord } from '../../store/formats';
import { acquireLock } from '../../store/lock';
import type { Store } from '../../store/store';
import type { Exchange } from './exchange';

const VERSION = 1;
export const RECORDING_BYTES = 16 * MIB;

export interface CaseRecording {
  name: string;
  /** The names of the secret variables that had a value. */
  variables?: string[];
  /** It uses the network: it was saved without a recording, or before its file had one. */
  live?: boolean;
  exchanges?: Exchange[];
}

const isText = (value: unknown) => typeof value === 'string';

function hasBody(message: unknown): message is Record<string, unknown> {
  if (!isRecord(message)) return false;
  const { text = '', base64 = '' } = message;
  return (isText(text) || isStringList(text)) && isText(base64);
}

function isExchange(exchange: unknown): boolean {
  if (!isRecord(exchange)) return false;
  const { request, response = { status: 200 } } = exchange;
  if (!hasBody(request) || !hasBody(response)) return false;
  const { status, statusText = '', url = '', headers = {} } = response;
  return (
    [request.method, request.url, statusText, url].every(isText) &&
    Number.isInteger(status) &&
    isStringRecord(headers)
  );
}

function isCaseRecording(item: unknown): item is CaseRecording {
  if (!isRecord(item)) return false;
  const { name, variables = [], exchanges = [] } = item;
  return isText(name) && isStringList(variables) && Array.isArray(exchanges) && exchanges.every(isExchange);
}

function tooLarge(file: string, verb: string): ToolcribError {
  const message = `${path.basename(file)} ${verb} over the limit of ${RECORDING_BYTES / MIB} MiB.`;
  return new ToolcribError('TOO_LARGE', message, {
    hint: 'Have the cases ask for less, or run them with --live.',
  });
}

/** The recording beside a case file. Undefined where there is none. */
export function readRecording(caseFile: string): CaseRecording[] | undefined {
  const file = recordingFileFor(caseFile);
  const { stats, bytes } = new FileSnapshot(file, RECORDING_BYTES);
  if (!stats) return undefined;
  if (stats.size > RECORDING_BYTES) throw tooLarge(file, 'is');
  const refuse = (cause: string, hint = 'Correct it, or delete it and run `toolcrib test --record`.') =>
    new ToolcribError('INVALID_DATA', `${path.basename(file)} ${cause}`, { hint });
  if (!bytes) throw refuse('cannot be read.', 'Check that it is a file, and that you may read it.');
  const { text, damagedAt } = decodeText(bytes);
  if (damagedAt !== undefined) throw refuse('is neither UTF-8 nor UTF-16.', 'Save it again as UTF-8.');
  let data: unknown;
  try {
    data = JSON.parse(withoutMark(text));
  } catch (error) {
    throw refuse(`is not valid JSON: ${messageOf(error)}`);
  }
  if (isRecord(data) && typeof data.version === 'number' && data.version > VERSION)
    throw refuse(
      `is from a newer Toolcrib (version ${data.version}).`,
      'Update Toolcrib. The file was left as it is.',
    );
  if (
    !isRecord(data) ||
    data.version !== VERSION ||
    !Array.isArray(data.cases) ||
    !data.cases.every(isCaseRecording)
  )
    throw refuse('does not have the form of a recording.');
  return data.cases;
}

/**
 * Stores new recordings, in the order of `names`, which are all the cases that the case file has. No file is made
 * for cases that use no HTTP.
 */
export async function saveRecordings(
  store: Store,
  caseFile: string,
  names: readonly string[],
  fresh: readonly CaseRecording[],
): Promise<void> {
  const file = realPathToBe(recordingFileFor(caseFile));
  const lock = await acquireLock(path.join(store.stateFolderOf(realPathToBe(caseFile)), 'recording.lock'));
  try {
    const old = readRecording(caseFile);
    if (!old && !fresh.some(({ exchanges }) => exchanges?.length)) return;
    const known = [...fresh, ...(old ?? names.map((name) => ({ name, live: true })))];
    const cases = names.flatMap((name) => known.find((item) => item.name === name) ?? []);
    const text = `${JSON.stringify({ version: VERSION, cases }, undefined, 2)}\n`;
    if (Buffer.byteLength(text) > RECORDING_BYTES) throw tooLarge(file, 'would be');
    await replaceFile(file, text, { mode: old && fs.statSync(file).mode }).catch((error: unknown) => {
      throw new ToolcribError('INVALID_DATA', `Cannot write ${file}: ${causeOfWriteFault(error)}.`, {
        hint: 'Check that you may write there and that the disk has room. The file was left as it is.',
      });
    });
  } finally {
    lock.release();
  }
}
