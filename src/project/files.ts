import path from 'node:path';
import { parse } from 'jsonc-parser';
import { tryOr } from '../base/errors';
import { isRecord } from '../base/json';
import { LIMITS } from '../base/limits';
import { foldersUpFrom } from '../base/paths';
import { realPathOf } from '../base/real-path';
import { IMPORTABLE_EXTENSIONS, isImportable } from '../base/source-files';
import { decodeSource } from '../base/text';
import { FileSnapshot } from '../store/file-snapshot';

export type Settings = Record<string, unknown>;

/** A package.json. */
export interface Manifest {
  folder: string;
  fields: Settings;
}

function candidatesFor(base: string): string[] {
  return [
    base,
    base.replace(/\.([cm]?)js(x?)$/, '.$1ts$2'),
    base.replace(/\.js$/, '.tsx'),
    ...IMPORTABLE_EXTENSIONS.map((extension) => base + extension),
    ...IMPORTABLE_EXTENSIONS.map((extension) => path.join(base, `index${extension}`)),
  ].filter(isImportable);
}

/** The disk at one moment. What was looked for and missed is remembered too: making it changes what an import means. */
export class ProjectFiles {
  readonly snapshots = new Map<string, FileSnapshot>();
  private readonly parsed = new Map<string, Settings | undefined>();

  snapshotOf(file: string): FileSnapshot {
    const snapshot = this.snapshots.get(file) ?? new FileSnapshot(file, LIMITS.sourceBytes);
    this.snapshots.set(file, snapshot);
    return snapshot;
  }

  textOf(file: string): string | undefined {
    const { bytes } = this.snapshotOf(file);
    return bytes && decodeSource(bytes);
  }

  /** A JSON file that holds an object. It may have comments and trailing commas. */
  settingsIn(file: string): Settings | undefined {
    if (!this.parsed.has(file)) {
      const text = this.textOf(file);
      const value: unknown = text && tryOr(() => parse(text, [], { allowTrailingComma: true }), undefined);
      this.parsed.set(file, isRecord(value) ? value : undefined);
    }
    return this.parsed.get(file);
  }

  manifestIn(folder: string): Manifest | undefined {
    const fields = this.settingsIn(path.join(folder, 'package.json'));
    return fields && { folder, fields };
  }

  /** The nearest first. Those further up are read only if they are asked for. */
  *manifestsAbove(file: string): Generator<Manifest, undefined> {
    for (const folder of foldersUpFrom(path.dirname(file))) {
      const manifest = this.manifestIn(folder);
      if (manifest) yield manifest;
    }
  }

  /** The real file that an import of this path means: its extension or `index` may be left out, and `.js` may be `.ts`. */
  moduleAt(base: string): string | undefined {
    const found = candidatesFor(base).find((file) => this.snapshotOf(file).stats?.isFile());
    const real = found && realPathOf(found);
    return real && isImportable(real) ? real : undefined;
  }
}
