// What fires a trigger: a schedule, or changes to files.
import type fs from 'node:fs';
import path from 'node:path';
import { Cron } from 'croner';
import picomatch from 'picomatch/posix';
import { isInside } from '../base/paths';
import type { Script } from '../model/script';

/** How long a file must stay the same before it counts as written. */
const QUIET_MS = 200;
const CHANGES: Record<string, FileChange | undefined> = { add: 'add', change: 'change', unlink: 'delete' };
const NEVER_WATCHED = /(^|\/)(node_modules|\.git)(\/|$)/;

type FileChange = 'add' | 'change' | 'delete';
export type TriggerInput = { at: string } | { file: string; change: FileChange };

export interface TriggerSource {
  close(): unknown;
}

export interface SourceListener {
  onFire(input: TriggerInput): void;
  onError(thrown: unknown): void;
}

function schedule(pattern: string, { onFire }: SourceListener): TriggerSource {
  // A timer is a little late, and a script may well use the time as a key.
  const job = new Cron(pattern, () =>
    onFire({ at: new Date(Math.round(Date.now() / 1000) * 1000).toISOString() }),
  );
  return { close: () => job.stop() };
}

async function watchFiles(
  glob: string,
  root: string,
  home: string,
  listener: SourceListener,
): Promise<TriggerSource> {
  const { watch } = await import('chokidar');
  const pattern = glob.replace(/^(\.\/)+/, '');
  const matches = picomatch(pattern);
  const base = path.resolve(root, picomatch.scan(pattern).base);
  const relative = (file: string) => path.relative(root, file).split(path.sep).join('/');
  const depth = pattern.includes('**') ? undefined : pattern.split('/').length - 1;
  // From the root, since the folder that the glob names may not be there yet.
  const watcher = watch(root, {
    depth,
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
    awaitWriteFinish: { stabilityThreshold: QUIET_MS, pollInterval: QUIET_MS / 4 },
    ignored: (given: string, stats?: fs.Stats) => {
      const file = path.resolve(given);
      if (isInside(base, file)) return false;
      if (!isInside(file, base) || NEVER_WATCHED.test(relative(file)) || file === home) return true;
      return stats?.isFile() === true && !matches(relative(file));
    },
  });
  watcher.on('error', (thrown) => listener.onError(thrown));
  watcher.on('all', (event, absolute) => {
    const [file, change] = [relative(absolute), CHANGES[event]];
    if (change && matches(file)) listener.onFire({ file, change });
  });
  await new Promise<void>((resolve) => watcher.once('ready', resolve));
  return watcher;
}

/** Settles once it is listening. */
export async function openSource(
  { cron, files }: Script,
  { root, home }: { root: string; home: string },
  listener: SourceListener,
): Promise<TriggerSource> {
  return cron === undefined ? watchFiles(files!, root, home, listener) : schedule(cron, listener);
}
