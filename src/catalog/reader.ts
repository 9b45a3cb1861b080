import fs from 'node:fs';
import path from 'node:path';
import { version } from '../../package.json';
import { ToolcribError } from '../base/errors';
import { LIMITS, MIB } from '../base/limits';
import { DiskCache } from '../store/disk-cache';
import { hashOf } from '../base/hash';
import type { Reading } from '../formats/read';
import { blankScript, mayBeScript, unreadableScript } from '../formats/recognise';
import type { Script } from '../model/script';
import { decodeSource } from '../base/text';
import type { FileSnapshot } from '../store/file-snapshot';

/** Raise it when the same text would be read as another Script. */
const READER_VERSION = 2;
const HEAD_BYTES = 64 * 1024;

interface CacheEntry {
  hash: string;
  script?: Script;
}

function headOf(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(file, 'r');
    const head = Buffer.alloc(HEAD_BYTES);
    return decodeSource(head.subarray(0, fs.readSync(descriptor, head)));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

export function tooLarge(file: string): ToolcribError {
  const message = `${path.basename(file)} is larger than the ${LIMITS.sourceBytes / MIB} MiB that a script may be.`;
  return new ToolcribError('TOO_LARGE', message, {
    hint: 'Move its data or helpers into files of their own.',
  });
}

/** For a file that was named outright and is too large to tell what it is. */
export function oversizedScript(file: string): Script {
  return { ...blankScript(file, 'promptx'), error: tooLarge(file).toJSON(), unread: true };
}

function withLastGoodName(script: Script | undefined, previous: Script | undefined): Script | undefined {
  if (!script?.unread || !previous) return script;
  const { name, title, kind, description, manual } = previous;
  return { ...script, name, kind, description, ...(title && { title }), ...(manual && { manual }) };
}

/** Turns files into Scripts, and loads the parser only for text that may be a script and was not read before. */
export class ScriptReader {
  private readonly cache?: DiskCache;
  /** The latest parse. Only one is kept, since a tree is many times the size of its text. */
  latest?: Reading;
  onRead?: (reading: Reading) => void;

  constructor(cacheFolder?: string) {
    if (cacheFolder) this.cache = new DiskCache(path.join(cacheFolder, 'scripts'));
  }

  /** Undefined where the text alone shows that the file is no script. */
  async readSaved(
    { file, bytes, stats }: FileSnapshot,
    previous?: Script,
  ): Promise<{ script?: Script } | undefined> {
    if (!stats?.isFile()) return undefined;
    if (stats.size > LIMITS.sourceBytes) {
      const script = this.readOversized(file, headOf(file), previous);
      return script && { script };
    }
    const text = bytes && decodeSource(bytes);
    if (text === undefined || !mayBeScript(file, text)) return undefined;
    // One entry per file keeps the cache bounded, and carries the last good name to the next process.
    const key = JSON.stringify([version, READER_VERSION, file]);
    const cached = JSON.parse(this.cache?.get(key) ?? 'null') as CacheEntry | null;
    const hash = hashOf(text);
    if (cached?.hash === hash) return cached;
    const script = await this.readText(file, text, previous ?? cached?.script);
    this.cache?.set(key, JSON.stringify({ hash, script } satisfies CacheEntry));
    return { script };
  }

  async readText(file: string, text: string, previous?: Script): Promise<Script | undefined> {
    if (text.length > LIMITS.sourceBytes)
      return this.readOversized(file, text.slice(0, HEAD_BYTES), previous);
    if (!mayBeScript(file, text)) return undefined;
    const { readSource } = await import('../formats/read');
    const { latest } = this;
    this.latest = latest?.file === file && latest.text === text ? latest : readSource(file, text);
    this.onRead?.(this.latest);
    return withLastGoodName(this.latest.script, previous);
  }

  private readOversized(file: string, head: string, previous?: Script): Script | undefined {
    return withLastGoodName(unreadableScript(file, head, tooLarge(file).toJSON()), previous);
  }
}
