import fs from 'node:fs';
import path from 'node:path';

/**
 * A path on the command line is looked for in the workspace, then in the current folder.
 * @returns a path that is absolute, or relative to the workspace
 */
export function locate(root: string, given: string): string {
  return !fs.existsSync(path.resolve(root, given)) && fs.existsSync(given) ? path.resolve(given) : given;
}
