import path from 'node:path';

/** By a bare name, Windows would look for it in the current folder first, which is the user's project. */
export function windowsProgram(name: string): string {
  return path.win32.join(process.env.SystemRoot || 'C:\\Windows', 'System32', name);
}
