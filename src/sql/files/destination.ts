import fs from 'node:fs';
import path from 'node:path';
import { realPathToBe } from '../../base/real-path';

const MAX_LINKS = 40;

/** Where links lead, also where nothing is there yet. */
export function destinationOf(file: string, links = 0): string {
  const real = realPathToBe(file);
  try {
    if (links === MAX_LINKS) return real;
    return destinationOf(path.resolve(path.dirname(real), fs.readlinkSync(real)), links + 1);
  } catch {
    return real;
  }
}
