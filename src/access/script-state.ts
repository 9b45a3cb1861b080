import fs from 'node:fs';
import path from 'node:path';
import { systemCodeOf } from '../base/errors';
import { ServerList } from '../catalog/server-list';
import { serverOfKey } from '../formats/server/scripts';
import type { Script } from '../model/script';
import { CONFIG_FILE } from '../model/server';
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

/** A server is not known to be gone while the mistake in toolcrib.json may be its own. */
function isServerGone(stateKey: string): boolean {
  const { root, name } = serverOfKey(stateKey) ?? {};
  if (!root) return false;
  if (isGone(path.join(root, CONFIG_FILE))) return true;
  const servers = new ServerList(root, undefined, () => {});
  const mayBeIt = ({ server, error }: Script) =>
    !server || server.stateKey === stateKey || (!!error && server.name === name);
  return !servers.all().some(mayBeIt) && servers.exists;
}

/** A script's file, or a server with what it ran. */
export function ownerOfState(stateKey: string): string {
  const server = serverOfKey(stateKey);
  return server ? `${path.join(server.root, CONFIG_FILE)}#${server.name} (${server.source})` : stateKey;
}

/** The state keys of the script files and servers that are gone and have left state. */
export function orphanedScripts(store: Store): string[] {
  return store
    .notedScripts()
    .filter((key) => (path.isAbsolute(key) ? isGone(key) : isServerGone(key)) && hasState(store, key));
}
