import path from 'node:path';
import { version } from '../../package.json';
import { messageOf, ToolcribError, type SourceLocation } from '../base/errors';
import { tooLarge } from '../protocol/frames';
import { LIMITS } from '../base/limits';
import type { CompiledModule } from '../protocol/script-guest';
import { DiskCache } from '../store/disk-cache';
import { hashOf } from '../base/hash';
import { decodeSource } from '../base/text';
import type { FileSnapshot } from '../store/file-snapshot';

// Raise it when `compile` gives something else for the same text.
const COMPILER_VERSION = 4;

export interface Compilation {
  module: CompiledModule;
  /** The source map, where columns moved. */
  mappings?: string;
  /** Every specifier that it names, in any kind of import. */
  loads: string[];
  /** It also loads something whose name is worked out as it runs. */
  computedLoads: boolean;
}

function compileJson(file: string, text: string): Compilation {
  try {
    JSON.parse(text);
  } catch (error) {
    throw new ToolcribError('INVALID_SCRIPT', `${file} is not valid JSON: ${messageOf(error)}`);
  }
  const code = `module.exports = JSON.parse(${JSON.stringify(text)});`;
  return {
    module: { file, code, esm: false, topLevelAwait: false, imports: [] },
    loads: [],
    computedLoads: false,
  };
}

/** Compiles the user's files. An unchanged one comes from disk, without loading the parser. */
export class Compiler {
  private readonly cache: DiskCache;

  constructor(cacheFolder: string) {
    this.cache = new DiskCache(path.join(cacheFolder, 'modules'));
  }

  async compile(file: string, { bytes, stats }: FileSnapshot): Promise<Compilation> {
    if (stats && stats.size > LIMITS.sourceBytes) throw tooLarge(file, stats.size, LIMITS.sourceBytes);
    if (!bytes) throw new ToolcribError('INVALID_SCRIPT', `${file} cannot be read.`);
    const text = decodeSource(bytes);
    if (file.endsWith('.json')) return compileJson(file, text);
    const key = hashOf(`${version} ${COMPILER_VERSION}\0${file}\0${text}`);
    const cached = this.cache.get(key);
    if (cached !== undefined) return JSON.parse(cached) as Compilation;
    const compilation = (await import('./compile')).compile(file, text);
    this.cache.set(key, JSON.stringify(compilation));
    return compilation;
  }
}

/** Where a place in compiled code is in the user's own text. */
export async function originalLocation(
  { mappings }: Compilation,
  place: SourceLocation,
): Promise<SourceLocation> {
  if (mappings === undefined) return place;
  const { TraceMap, traceSegment } = await import('@jridgewell/trace-mapping');
  const map = new TraceMap({ version: 3, sources: [place.file], names: [], mappings });
  return { ...place, column: (traceSegment(map, place.line - 1, place.column - 1)?.[3] ?? 0) + 1 };
}
