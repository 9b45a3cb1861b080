import fs from 'node:fs';
import path from 'node:path';
import { version } from '../../package.json';
import { FORMATS } from '../formats';
import { ToolcribError } from '../base/errors';
import { hashOf } from '../base/hash';
import { LIMITS, MIB } from '../base/limits';
import { decodeSource } from '../base/text';
import { blankScript } from '../formats/declarations';
import type { Reading } from '../formats/read';
import { mayBeScript, unreadableScripts } from '../formats/recognise';
import type { Script } from '../model/script';
import { DiskCache } from '../store/disk-cache';
import type { FileSnapshot } from '../store/file-snapshot';

/** Raise it when the same text would be read as another Script. */
const READER_VERSION = 6;
const HEAD_BYTES = 64 * 1024;

interface CacheEntry {
  hash: string;
  scripts: Script[];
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
  return { ...blankScript(file, FORMATS[0]!.name), error: tooLarge(file).toJSON(), unread: true };
}

/** While a file cannot be read, it keeps the scripts that it had, each with the error. */
function withLastGoodNames(scripts: Script[], previous: Script[]): Script[] {
  const [broken] = scripts;
  if (!broken?.unread || previous.length === 0) return scripts;
  return previous.map(({ export: exported, name, title, kind, description, manual }) => ({
    ...broken,
    name,
    kind,
    description,
    ...(exported !== undefined && { export: exported }),
    ...(title && { title }),
    ...(manual && { manual }),
  }));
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
  async readSaved({ file, bytes, stats }: FileSnapshot, previous: Script[]): Promise<Script[] | undefined> {
    if (!stats?.isFile()) return undefined;
    if (stats.size > LIMITS.sourceBytes) {
      const scripts = this.readOversized(file, headOf(file), previous);
      return scripts.length > 0 ? scripts : undefined;
    }
    const text = bytes && decodeSource(bytes);
    if (text === undefined || !mayBeScript(file, text)) return undefined;
    // One entry per file keeps the cache bounded, and carries the last good name to the next process.
    const key = JSON.stringify([version, READER_VERSION, file]);
    const cached = JSON.parse(this.cache?.get(key) ?? 'null') as CacheEntry | null;
    const hash = hashOf(text);
    if (cached?.hash === hash) return cached.scripts;
    const scripts = await this.readText(file, text, previous.length > 0 ? previous : (cached?.scripts ?? []));
    this.cache?.set(key, JSON.stringify({ hash, scripts } satisfies CacheEntry));
    return scripts;
  }

  async readText(file: string, text: string, previous: Script[]): Promise<Script[]> {
    if (text.length > LIMITS.sourceBytes)
      return this.readOversized(file, text.slice(0, HEAD_BYTES), previous);
    if (!mayBeScript(file, text)) return [];
    const { readSource } = await import('../formats/read');
    const { latest } = this;
    this.latest = latest?.file === file && latest.text === text ? latest : readSource(file, text);
    this.onRead?.(this.latest);
    return withLastGoodNames(this.latest.scripts, previous);
  }

  private readOversized(file: string, head: string, previous: Script[]): Script[] {
    return withLastGoodNames(unreadableScripts(file, head, tooLarge(file).toJSON()), previous);
  }
}
