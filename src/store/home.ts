import os from 'node:os';
import path from 'node:path';

export function resolveHome(home?: string): string {
  const chosen = home || process.env.TOOLCRIB_HOME || '~/.toolcrib';
  // An agent's JSON configuration passes through no shell, so a tilde arrives as typed.
  return path.resolve(chosen.replace(/^~(?=$|[\\/])/, () => os.homedir()));
}
