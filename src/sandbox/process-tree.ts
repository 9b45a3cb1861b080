import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tryOr } from '../base/errors';
import { windowsProgram } from '../base/windows';

const KIB = 1024;
const SYSTEM_PROGRAM = { windowsHide: true, timeout: 5000, killSignal: 'SIGKILL' } as const;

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

function output(program: string, args: string[]): Promise<string> {
  return new Promise((resolve) => execFile(program, args, SYSTEM_PROGRAM, (_error, text) => resolve(text)));
}

/** The memory that a process and its descendants hold, in bytes. On Linux, mapped files are left out. */
export async function memoryOf(root: number): Promise<number> {
  const sum = (sizes: (string | undefined)[]) =>
    sizes.reduce((total, size) => total + Number(size ?? 0) * KIB, 0);
  if (process.platform === 'linux') {
    const statuses = processTree(root).map((pid) => readProc(`${pid}/status`));
    return sum(statuses.flatMap((status) => status.match(/(?<=^Rss(Anon|Shmem):\s+)\d+/gm) ?? []));
  }
  if (process.platform === 'win32') {
    const row = await output(windowsProgram('tasklist.exe'), ['/fi', `pid eq ${root}`, '/fo', 'csv', '/nh']);
    return sum([row.split('","')[4]?.replace(/\D/g, '')]);
  }
  const rows = (await output('/bin/ps', ['-axo', 'pgid=,rss=']))
    .split('\n')
    .map((row) => row.trim().split(/\s+/));
  return sum(rows.filter(([group]) => Number(group) === root).map(([, size]) => size));
}
