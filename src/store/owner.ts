import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import { systemCodeOf, tryOr } from '../base/errors';
import { shortHash } from '../base/hash';

/** A process id means something only on one machine, and on Linux only in one namespace. */
function processSpace(): string {
  return shortHash(os.hostname() + tryOr(() => fs.readlinkSync('/proc/self/ns/pid'), ''));
}

/** A unique file name that tells other processes who made the file. */
export function newOwnerTag(): string {
  return `${processSpace()}_${process.pid}_${randomBytes(6).toString('hex')}`;
}

/** Whether the process behind a tag still runs; undefined where that cannot be told from here. */
export function isOwnerAlive(tag: string): boolean | undefined {
  const [space, pid] = tag.split('_');
  return space === processSpace() && Number(pid) > 0 ? isRunning(Number(pid)) : undefined;
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCodeOf(error) === 'EPERM';
  }
}

/** Milliseconds since a file last changed; 0 if it is gone. */
export function ageOf(file: string): number {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats ? Date.now() - stats.mtimeMs : 0;
}
