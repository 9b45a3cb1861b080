import fs from 'node:fs';
import path from 'node:path';
import { systemCodeOf } from '../base/errors';
import { namesIn, removeTree } from '../store/disk';
import { SCRIPT_NOTE, type Store } from '../store/store';
import { MoveLog } from './move-log';

/** Toolcrib writes these again by itself. */
const REPLACEABLE = [SCRIPT_NOTE, 'packages.json'];
const EMPTIED = /^\{"version":\d+,"data":(\{\}|\[\])\}\s*$/;

/** Whether anything is stored for a script that its user could miss, or that another script must not inherit. */
export function hasState(store: Store, scriptFile: string): boolean {
  const folder = store.stateFolderOf(scriptFile);
  const holdsData = (name: string) =>
    !name.includes('.lock') &&
    !REPLACEABLE.includes(name) &&
    !EMPTIED.test(fs.readFileSync(path.join(folder, name), 'utf8'));
  return namesIn(store.dataFolderOf(scriptFile)).length > 0 || namesIn(folder).some(holdsData);
}

/** Its case files and manual belong to the project, and stay. Its packages go at the next install or `prune`. */
export async function forgetState(store: Store, scriptFile: string): Promise<void> {
  await new MoveLog(store).forget(scriptFile);
  await removeTree(store.dataFolderOf(scriptFile));
  await removeTree(store.stateFolderOf(scriptFile));
}

/** A file in a folder that may not be read is not known to be gone. */
function isGone(file: string): boolean {
  try {
    return !fs.lstatSync(file);
  } catch (error) {
    return ['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '');
  }
}

/** The script files that are gone and have left state. */
export function orphanedScripts(store: Store): string[] {
  return store.notedScripts().filter((file) => isGone(file) && hasState(store, file));
}
