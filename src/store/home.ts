import os from 'node:os';
import path from 'node:path';

/** An agent's JSON configuration passes through no shell, so a tilde arrives as typed. */
export const expandTilde = (file: string): string => file.replace(/^~(?=$|[\\/])/, () => os.homedir());

export function resolveHome(home?: string): string {
  return path.resolve(expandTilde(home || process.env.TOOLCRIB_HOME || '~/.toolcrib'));
}
