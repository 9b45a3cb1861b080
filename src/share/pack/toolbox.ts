import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { manifestIn } from '../../base/installed-packages';
import { isPrivateFile, type Contents } from './contents';

// ELF, and Mach-O in its 64-bit and universal forms.
const PROGRAM_HEADERS = new Set(['7f454c46', 'cffaedfe', 'cafebabe']);

function isBinary(name: string, data: Buffer): boolean {
  if (/\.(?:node|exe|dll|dylib)$/i.test(name)) return true;
  return !name.endsWith('.class') && PROGRAM_HEADERS.has(data.toString('hex', 0, 4));
}

/** Copies a toolbox's node_modules to `into`. @returns the packages that are made for some platforms only */
export async function addToolbox(
  contents: Contents,
  toolbox: string,
  into: string,
  signal?: AbortSignal,
): Promise<string[]> {
  const native = new Set<string>();
  const folders = ['node_modules'];
  for (const folder of folders) {
    await nextTurn(undefined, { signal });
    const [, owner = '', within] = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)(.*)/.exec(folder) ?? [];
    const manifest = within === '' ? manifestIn(path.join(toolbox, folder)) : undefined;
    if (manifest?.cpu) native.add(owner);
    for (const entry of fs.readdirSync(path.join(toolbox, folder), { withFileTypes: true })) {
      const name = `${folder}/${entry.name}`;
      // The launchers in .bin name the folder that they were installed in.
      if (entry.isDirectory() && !name.endsWith('node_modules/.bin')) folders.push(name);
      if (!entry.isFile() || isPrivateFile(name) || !owner) continue;
      const file = path.join(toolbox, name);
      const data = fs.readFileSync(file);
      if (isBinary(name, data)) native.add(owner);
      contents.add(`${into}/${name}`, data, (fs.statSync(file).mode & 0o100) !== 0);
    }
  }
  contents.addJson(`${into}/package.json`, { private: true });
  return [...native];
}
