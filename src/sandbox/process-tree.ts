import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tryOr } from '../base/errors';
import { windowsProgram } from '../base/windows';

const KIB = 1024;
export const SYSTEM_PROGRAM = { windowsHide: true, timeout: 5000, killSignal: 'SIGKILL' } as const;

const readProc = (file: string) => tryOr(() => fs.readFileSync(`/proc/${file}`, 'latin1'), '');
const threadsOf = (pid: number) => tryOr(() => fs.readdirSync(`/proc/${pid}/task`), []);

/** A process and its descendants, on Linux. */
export function processTree(root: number): number[] {
  const tree = [root];
  for (const pid of tree) {
    for (const thread of threadsOf(pid)) {
      tree.push(...readProc(`${pid}/task/${thread}/children`).split(' ').filter(Boolean).map(Number));
    }
  }
  return tree;
}

/** Kills a process that leads its own group, and all that it started. */
export function killTree(root: number): void {
  if (process.platform === 'win32') {
    spawnSync(windowsProgram('taskkill.exe'), ['/pid', String(root), '/t', '/f'], SYSTEM_PROGRAM);
    // A company's policy may block taskkill.
    return killIfAlive(root);
  }
  for (const pid of [...processTree(root), -root]) killIfAlive(pid);
}

export function killIfAlive(pid: number): void {
  tryOr(() => process.kill(pid, 'SIGKILL'), false);
}

/** The memory that a process and its descendants hold on Linux, in bytes. Mapped files are left out. */
export function memoryOf(root: number): number {
  const statuses = processTree(root).map((pid) => readProc(`${pid}/status`));
  const sizes = statuses.flatMap((status) => status.match(/(?<=^Rss(Anon|Shmem):\s+)\d+/gm) ?? []);
  return sizes.reduce((total, size) => total + Number(size) * KIB, 0);
}
