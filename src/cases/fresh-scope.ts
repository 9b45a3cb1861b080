import path from 'node:path';
import type { Scope } from '../run/call';
import { makeTempFolder, removeFolder } from '../sandbox/temp-folders';
import { makeFolder } from '../store/disk';
import { folderName } from '../store/names';
import type { CaseParts } from './case';
import type { PlaceholderFolders } from './placeholders';

/** Does `work` with children, storage and a writable `${tmp}` of its own, and leaves none of them behind. */
export async function inFreshScope<T>(
  parts: CaseParts,
  work: (scope: Scope, places: PlaceholderFolders) => Promise<T>,
): Promise<T> {
  const { root, runner } = await parts.engine();
  const top = makeTempFolder();
  const made = (...names: string[]) => {
    const folder = path.join(top, ...names);
    makeFolder(folder);
    return folder;
  };
  const tmp = made('tmp');
  const scope: Scope = {
    id: top,
    foldersOf({ file, name, server }) {
      const own = folderName(server?.name ?? name, file);
      return { data: made('data', own), state: made('state', own) };
    },
    policy: { ownWrite: [tmp] },
  };
  try {
    return await work(scope, { workspace: root, tmp });
  } finally {
    await runner.closeScope(scope);
    await removeFolder(top);
  }
}
