// PromptX keeps a tool's log and storage in its own folder. Here the host keeps both, so the files are written only
// for a script that has asked for their paths, in this run or an earlier one.
import fs from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../../../base/limits';

export interface OwnFile {
  /** Creates it. From then on it is kept up to date. */
  pathOf: () => string;
  update: () => void;
}

function ownFile(file: string, write: (file: string) => void): OwnFile {
  let isWanted: boolean | undefined;
  return {
    pathOf() {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      write(file);
      isWanted = true;
      return file;
    },
    update() {
      try {
        if ((isWanted ??= fs.existsSync(file))) write(file);
      } catch {
        // The host has the line or the item, so a full disk is no reason to fail the call.
      }
    },
  };
}

/** `takeLines` gives what was logged since it was last called, with secrets masked. */
export function logFile(folder: string, takeLines: () => string): OwnFile {
  return ownFile(path.join(folder, 'logs', 'execute.log'), (file) => {
    const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size > LIMITS.logBytes) fs.renameSync(file, `${file}.1`);
    fs.appendFileSync(file, takeLines());
  });
}

/** Not named storage.json, which may be a file of the script's own. */
export function storageFile(folder: string, readItems: () => unknown): OwnFile {
  // A write to it would store nothing, so it must fail. Windows cannot replace a read-only file.
  const mode = process.platform === 'win32' ? undefined : 0o400;
  return ownFile(path.join(folder, 'storage-copy.json'), (file) => {
    const next = `${file}.${crypto.randomUUID()}`;
    try {
      fs.writeFileSync(next, JSON.stringify(readItems(), null, 2), { mode });
      fs.renameSync(next, file);
    } finally {
      fs.rmSync(next, { force: true });
    }
  });
}
