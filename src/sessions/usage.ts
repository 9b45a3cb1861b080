import fs from 'node:fs';
import path from 'node:path';
import { tryOr } from '../base/errors';
import { processTree } from '../sandbox/process-tree';

const BLOCK_BYTES = 512;
// An empty file takes no block, and enough of them fill a disk all the same.
const LEAST_BYTES = 512;
const AT_ONCE = 64;

/** The disk space that these folders take. Links are not followed, and a file with several names counts once. */
export async function diskBytesOf(folders: readonly string[]): Promise<number> {
  const left = [...folders];
  const linked = new Set<number>();
  let total = 0;
  const measure = async (file: string) => {
    const stats = await fs.promises.lstat(file).catch(() => undefined);
    if (!stats || linked.has(stats.ino)) return;
    if (stats.isFile() && stats.nlink > 1) linked.add(stats.ino);
    total += Math.max(LEAST_BYTES, stats.blocks * BLOCK_BYTES);
    if (!stats.isDirectory()) return;
    for (const name of await fs.promises.readdir(file).catch(() => [])) left.push(path.join(file, name));
  };
  while (left.length > 0) await Promise.all(left.splice(-AT_ONCE).map(measure));
  return total;
}

/** The disk space of files that were deleted but are still open, as most temporary files are. Linux only. */
export async function deletedBytesOf(roots: readonly number[]): Promise<number> {
  if (process.platform !== 'linux') return 0;
  const sizes = new Map<string, number>();
  const measure = async (link: string) => {
    const target = await fs.promises.readlink(link);
    if (!target.endsWith(' (deleted)') || target.startsWith('/memfd:')) return;
    const { dev, ino, nlink, blocks } = await fs.promises.stat(link);
    if (nlink === 0) sizes.set(`${dev} ${ino}`, blocks * BLOCK_BYTES);
  };
  for (const pid of roots.flatMap((root) => processTree(root))) {
    const names = await fs.promises.readdir(`/proc/${pid}/fd`).catch(() => []);
    // A descriptor may be closed meanwhile.
    await Promise.allSettled(names.map((name) => measure(`/proc/${pid}/fd/${name}`)));
  }
  return [...sizes.values()].reduce((sum, bytes) => sum + bytes, 0);
}

/** A process and its descendants on Linux, without those that have ended and wait to be collected. */
export function countProcesses(root: number): number {
  const statOf = (pid: number) => tryOr(() => fs.readFileSync(`/proc/${pid}/stat`, 'latin1'), '');
  return processTree(root).filter((pid) => /\) [^ZX] [^)]*$/.test(statOf(pid))).length;
}
