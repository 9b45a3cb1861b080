import path from 'node:path';
import { messageOf, systemCodeOf, ToolcribError } from '../../base/errors';
import { invalidParameter } from '../parameters';
import { checkNames, checkSize, notAFile, shownPath, type SessionFiles } from './files';

/** The names that lead to a path, which is absolute or relative to /workspace. */
export function namesOf(file: unknown): string[] {
  if (typeof file !== 'string') throw invalidParameter('path', 'must be text');
  const absolute = file.startsWith('/') ? file : `/workspace/${file}`;
  const [top, ...names] = path.posix.normalize(absolute).split('/').filter(Boolean);
  if (top !== 'workspace') {
    throw new ToolcribError('PERMISSION_DENIED', `${file.slice(0, 200)} is outside /workspace.`, {
      hint: "Use a path in /workspace, and copy the file with the session's shell.",
    });
  }
  checkNames(names);
  return names;
}

export function checkedBytes(names: readonly string[], given: unknown): Uint8Array {
  const bytes = typeof given === 'string' ? Buffer.from(given) : given;
  if (!(bytes instanceof Uint8Array)) throw invalidParameter('bytes', 'must be a Uint8Array or text');
  checkSize(names, bytes.length);
  return bytes;
}

export function noSuchFile(names: readonly string[]): ToolcribError {
  const hint = 'List its folder to see the names.';
  return new ToolcribError('NOT_FOUND', `${shownPath(names)} does not exist.`, { hint });
}

/** Names the file as the session does: the system's own message has this machine's path. */
export function explainFileFault(error: unknown, names: readonly string[]): ToolcribError {
  if (error instanceof ToolcribError) return error;
  const code = systemCodeOf(error);
  if (code === 'ENOENT') return noSuchFile(names);
  if (code === 'ELOOP' || code === 'ENOTDIR') return notAFile(names);
  const message = `${shownPath(names)} cannot be used: ${messageOf(error).split(',')[0]}.`;
  return new ToolcribError('INVALID_DATA', message, { hint: "Look at it in the session's shell." });
}

/** Makes a folder and those above it, unless they exist. */
export async function makeFolders(files: SessionFiles, names: readonly string[]): Promise<void> {
  if (names.length === 0 || (await files.stat(names))?.kind === 'folder') return;
  await makeFolders(files, names.slice(0, -1));
  await files.makeFolder(names).catch(async (error: unknown) => {
    // Another upload may have made it meanwhile.
    const found = await files.stat(names);
    if (found?.kind !== 'folder') throw found ? notAFile([...names, '…']) : error;
  });
}

export async function upload(
  files: SessionFiles,
  names: readonly string[],
  bytes: Uint8Array,
): Promise<void> {
  try {
    await makeFolders(files, names.slice(0, -1));
    await files.write(names, bytes);
  } catch (error) {
    throw explainFileFault(error, names);
  }
}

export async function download(files: SessionFiles, names: readonly string[]): Promise<Uint8Array> {
  try {
    if (!(await files.stat(names))) throw noSuchFile(names);
    return await files.read(names);
  } catch (error) {
    throw explainFileFault(error, names);
  }
}
