import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { systemCodeOf, tryOr } from '../../base/errors';

/** libuv's UV_FS_O_EXLOCK: on Windows, opens a file only if nobody else has it open. */
const EXCLUSIVE = 0x10000000;
const LSOF_MS = 10_000;

/** The list of locks shows other users' processes too. A program that has read a WAL database holds one. */
function isLocked({ dev, ino }: fs.BigIntStats): boolean {
  const parts = [(dev >> 8n) & 0xfffn, (dev & 0xffn) | ((dev >> 12n) & 0xfff00n)];
  const device = parts.map((part) => part.toString(16).padStart(2, '0')).join(':');
  return tryOr(() => fs.readFileSync('/proc/locks', 'utf8'), '').includes(` ${device}:${ino} `);
}

function isOpenOnLinux(file: string): boolean {
  const stats = fs.statSync(file, { bigint: true });
  const isFile = (descriptor: string) => {
    // Without hard links the name tells, and no stalled network mount is touched.
    if (stats.nlink === 1n) return fs.readlinkSync(descriptor) === file;
    const { dev, ino } = fs.statSync(descriptor, { bigint: true });
    return dev === stats.dev && ino === stats.ino;
  };
  // Processes and their descriptors come and go, and those of other users cannot be read.
  const hasOpen = (pid: string) =>
    tryOr(() => fs.readdirSync(`/proc/${pid}/fd`), []).some((fd) =>
      tryOr(() => isFile(`/proc/${pid}/fd/${fd}`), false),
    );
  const pids = tryOr(() => fs.readdirSync('/proc'), []).filter((name) => /^\d+$/.test(name));
  return pids.some(hasOpen) || isLocked(stats);
}

function isOpenOnWindows(file: string): boolean {
  try {
    fs.closeSync(fs.openSync(file, fs.constants.O_RDONLY | EXCLUSIVE));
    return false;
  } catch (error) {
    if (systemCodeOf(error) === 'EBUSY') return true;
    throw error;
  }
}

/** Whether any process that can be seen from here has the file open. `file` is a real path. */
export function isOpenElsewhere(file: string): boolean {
  if (!fs.existsSync(file)) return false;
  if (process.platform === 'linux') return isOpenOnLinux(file);
  if (process.platform === 'win32') return isOpenOnWindows(file);
  const lsof = process.platform === 'darwin' ? '/usr/sbin/lsof' : 'lsof';
  return !!spawnSync(lsof, ['-t', '--', file], { encoding: 'utf8', timeout: LSOF_MS }).stdout;
}
