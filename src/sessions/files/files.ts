import { ToolcribError } from '../../base/errors';
import { MIB } from '../../base/limits';

export const LARGEST_FILE_BYTES = 256 * MIB;

export interface Entry {
  name: string;
  /** `other`: a link, a pipe or the like, which is never followed or opened. */
  kind: 'file' | 'folder' | 'other';
  isLink?: true;
  size: number;
  modifiedAt: number;
}

/** A session's /workspace, from outside. A path is the list of names that lead from there. */
export interface SessionFiles {
  list(folder: readonly string[]): Promise<Entry[]>;
  /** Undefined where there is nothing. */
  stat(file: readonly string[]): Promise<Entry | undefined>;
  read(file: readonly string[]): Promise<Uint8Array>;
  write(file: readonly string[], bytes: Uint8Array): Promise<void>;
  makeFolder(folder: readonly string[]): Promise<void>;
}

export function shownPath(names: readonly string[]): string {
  return ['/workspace', ...names].join('/');
}

export function checkNames(names: readonly string[]): void {
  const separator = process.platform === 'win32' ? /[/\\:\0]/ : /[/\0]/;
  if (!names.some((name) => ['', '.', '..'].includes(name) || separator.test(name))) return;
  throw new ToolcribError('INVALID_PARAMS', `${shownPath(names)} is not a plain path in the session.`);
}

export function checkSize(names: readonly string[], bytes: number): void {
  if (bytes <= LARGEST_FILE_BYTES) return;
  const message = `${shownPath(names)} is larger than ${LARGEST_FILE_BYTES / MIB} MiB.`;
  throw new ToolcribError('TOO_LARGE', message, { hint: 'Compress it or split it first.' });
}

export function notAFile(names: readonly string[]): ToolcribError {
  const message = `${shownPath(names)} is not a plain file, or lies behind a link.`;
  return new ToolcribError('INVALID_DATA', message, {
    hint: "Copy what it stands for in the session's shell.",
  });
}
