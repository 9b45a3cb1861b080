import fs from 'node:fs';
import path from 'node:path';
import { tryOr } from '../base/errors';

const PT_INTERP = 3;
const MOST_LINKS = 40;

/** The dynamic loader that a 64-bit ELF program names. */
function loaderOf(program: string): string | undefined {
  const fd = fs.openSync(program, 'r');
  const read = (position: bigint, length: number) => {
    const bytes = Buffer.alloc(length);
    fs.readSync(fd, bytes, 0, length, position);
    return bytes;
  };
  try {
    const header = read(0n, 64);
    if (header.toString('latin1', 0, 6) !== '\x7fELF\x02\x01') return undefined;
    const [size, count] = [header.readUInt16LE(54), header.readUInt16LE(56)];
    const segments = read(header.readBigUInt64LE(32), size * count);
    for (let at = 0; at < segments.length; at += size) {
      if (segments.readUInt32LE(at) !== PT_INTERP) continue;
      return read(segments.readBigUInt64LE(at + 8), segments.readUInt32LE(at + 32))
        .toString()
        .split('\0')[0];
    }
    return undefined;
  } finally {
    fs.closeSync(fd);
  }
}

/**
 * Each link on the way to a program's loader, with its text. A snap names /snap/core22/current/…, and the list of
 * mapped files shows only where that leads.
 */
export function loaderLinks(program: string): Map<string, string> {
  const links = new Map<string, string>();
  const remaining = tryOr(() => loaderOf(program), undefined)?.split('/') ?? [];
  let current = '/';
  for (let followed = 0; remaining.length > 0 && followed < MOST_LINKS;) {
    const next = path.join(current, remaining.shift()!);
    if (!tryOr(() => fs.lstatSync(next).isSymbolicLink(), false)) {
      current = next;
      continue;
    }
    const text = fs.readlinkSync(next);
    followed++;
    links.set(next, text);
    if (path.isAbsolute(text)) current = '/';
    remaining.unshift(...text.split('/'));
  }
  return links;
}
