import path from 'node:path';
import { version } from '../../package.json';
import type { JsonSchema } from '../base/json';
import type { CompileOptions, SchemaCheckers } from './compile';
import { DiskCache } from '../store/disk-cache';

/** Raise it when the same schema would compile to other code. */
const COMPILER_VERSION = 1;
const KEPT_IN_MEMORY = 256;

/** Validator code for schemas. The compiler is loaded only for a schema that was never seen before. */
export class Validators {
  private readonly recent = new Map<string, string>();
  private readonly checkers: SchemaCheckers = new Map();
  private readonly disk: DiskCache;

  constructor(cacheFolder: string) {
    this.disk = new DiskCache(path.join(cacheFolder, 'validators'));
  }

  async codeFor(schema: JsonSchema, options: CompileOptions): Promise<string> {
    const key = JSON.stringify([version, COMPILER_VERSION, options.applyDefaults, schema]);
    let code = this.recent.get(key) ?? this.disk.get(key);
    if (code === undefined) {
      const { compileSchema } = await import('./compile');
      code = compileSchema(schema, options, this.checkers);
      this.disk.set(key, code);
    }
    if (this.recent.size > KEPT_IN_MEMORY) this.recent.clear();
    this.recent.set(key, code);
    return code;
  }
}
