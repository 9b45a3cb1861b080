import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import JSZip from 'jszip';
import { Pack } from 'tar';
import type { Contents } from './contents';

/** One date for every file, so that the same sources give the same bytes. */
const DATE = new Date('2000-01-01T00:00:00Z');

export function writeTarball(contents: Contents, file: string, signal?: AbortSignal): Promise<void> {
  const tar = new Pack({ cwd: contents.folder, prefix: 'package', gzip: true, portable: true, mtime: DATE });
  for (const { name } of contents.files()) tar.add(name);
  return pipeline(tar.end(), fs.createWriteStream(file), { signal });
}

export function writeZip(contents: Contents, file: string, signal?: AbortSignal): Promise<void> {
  const zip = new JSZip();
  for (const { name, isExecutable } of contents.files()) {
    const options = { date: DATE, createFolders: false, unixPermissions: isExecutable ? 0o100755 : 0o100644 };
    zip.file(name, fs.readFileSync(path.join(contents.folder, name)), options);
  }
  const stream = zip.generateNodeStream({ platform: 'UNIX', compression: 'DEFLATE' });
  return pipeline(stream, fs.createWriteStream(file), { signal });
}
