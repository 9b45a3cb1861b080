import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { sandboxUnavailable } from '../base/errors';
import { causeOfWriteFault, removeTree } from '../store/disk';
import { isRunning } from '../store/owner';

// The folder holds a Unix socket, whose whole path may have about 100 bytes.
const LONGEST_PARENT = 50;

function parentFolder(): string {
  return process.platform !== 'win32' && Buffer.byteLength(os.tmpdir()) > LONGEST_PARENT
    ? '/tmp'
    : os.tmpdir();
}

/** A process id means something only on one machine and in one namespace, and the temporary folder may be shared. */
function prefix(): string {
  const namespace = process.platform === 'linux' ? fs.statSync('/proc/self/ns/pid').ino : 0;
  return `toolcrib-${namespace.toString(36)}-`;
}

/** Names this process in a temporary folder's name, so that a later one can tell when that is abandoned. */
export const ownTempPrefix = (): string => `${prefix()}${process.pid}-`;

/** A guest's private folder. */
export function makeTempFolder(): string {
  try {
    return fs.realpathSync.native(fs.mkdtempSync(path.join(parentFolder(), ownTempPrefix())));
  } catch (error) {
    throw sandboxUnavailable(
      `No temporary folder could be made: ${causeOfWriteFault(error)}`,
      'Free some disk space, or point TMPDIR at a folder that you can write to.',
    );
  }
}

/** The address for a local socket in a temporary folder. Windows has named pipes instead. */
export function socketIn(folder: string, name: string): string {
  return process.platform === 'win32' ? `\\\\.\\pipe\\toolcrib-${randomUUID()}` : path.join(folder, name);
}

export async function removeFolder(folder: string): Promise<void> {
  try {
    // Most are empty.
    fs.rmdirSync(folder);
  } catch {
    // What cannot be removed now is swept up later.
    await removeTree(folder).catch(() => undefined);
  }
}

/** Removes the folders of hosts that were killed. */
export async function sweepTempFolders(): Promise<void> {
  const ours = prefix();
  for (const name of await fs.promises.readdir(parentFolder()).catch(() => [])) {
    const owner = name.startsWith(ours) ? Number.parseInt(name.slice(ours.length), 10) : 0;
    if (owner > 0 && !isRunning(owner)) await removeFolder(path.join(parentFolder(), name));
  }
}
