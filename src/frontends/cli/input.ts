import fs from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { messageOf, systemCodeOf, ToolcribError } from '../../base/errors';
import { MIB } from '../../base/limits';
import { decodeText, withoutMark } from '../../base/text';

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

export function inputName(file: string): string {
  return file === '-' ? 'standard input' : file;
}

async function readBytes(file: string, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
  // A stream, because a pipe or a device has no size to check beforehand.
  const stream = file === '-' ? process.stdin : fs.createReadStream(file, { highWaterMark: MIB });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of addAbortSignal(signal, stream) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) {
      throw new ToolcribError('TOO_LARGE', `There is more than ${maxBytes / MIB} MiB in ${inputName(file)}.`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The text of a file, or of standard input for `-`, however an editor or PowerShell encoded it. */
export async function readText(file: string, maxBytes: number, signal: AbortSignal): Promise<string> {
  const bytes = await readBytes(file, maxBytes, signal).catch((error: unknown) => {
    if (error instanceof ToolcribError || signal.aborted) throw error;
    const cause = READ_FAULTS[systemCodeOf(error) ?? ''] ?? messageOf(error);
    throw new ToolcribError('INVALID_PARAMS', `Cannot read ${inputName(file)}: ${cause}.`, {
      hint: 'Name a file that you can read, or - for standard input.',
    });
  });
  const { text, damagedAt } = decodeText(bytes);
  if (damagedAt === undefined) return withoutMark(text);
  const line = text.slice(0, damagedAt).split('\n').length;
  const message = `Line ${line} of ${inputName(file)} is neither UTF-8 nor UTF-16.`;
  throw new ToolcribError('INVALID_PARAMS', message, { hint: 'Save it as UTF-8.' });
}
