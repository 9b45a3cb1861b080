// Which tables and files a validator or an event handler is for.
import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../base/paths';
import { realPathToBe } from '../base/real-path';
import { decodeSource } from '../base/text';
import type { Resolved } from '../catalog/catalog';
import type { Script } from '../model/script';

type Target = Pick<Script, 'table' | 'database' | 'file'>;

/** A script that cannot be read must not let rows pass unchecked, so its text is searched for what it guards. */
export function targetOf(script: Script, { source }: Resolved): Target {
  if (!script.error || script.table) return script;
  const text = source.bytes ? decodeSource(source.bytes) : '';
  const find = (field: string) => new RegExp(`\\b${field}["']?\\s*:\\s*(["'])(.+?)\\1`).exec(text)?.[2];
  return { file: script.file, table: find('table'), database: script.database ?? find('database') };
}

/** Its `database` in the workspace, else beside the script. Both, while neither exists. */
export function databasesOf({ database, file }: Target, root: string): string[] {
  if (database === undefined) return [];
  const candidates = [root, path.dirname(file)].map((folder) => realPathToBe(path.resolve(folder, database)));
  const found = candidates.find((candidate) => fs.existsSync(candidate));
  return found ? [found] : candidates;
}

/** `file` is undefined for a database in memory. */
export function appliesTo(target: Target, file: string | undefined, root: string): boolean {
  const real = file && realPathToBe(file);
  if (target.database === undefined) return !real || isInside(real, root);
  return !!real && databasesOf(target, root).includes(real);
}
