import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { isInside } from '../../../base/paths';
import { FILE_OPERATIONS } from '../guards/file-operations';
import { pathIn } from '../guards/files';
import { patch, type AnyFunction } from '../guards/patch';

/**
 * Some servers keep their data beside their code, but an installed package never changes. So a path in `folder` that
 * the package does not have leads to the same place in `overlay`. This opens nothing: the guards see the new path.
 */
export function overlayNewFiles(folder: string, overlay: string): void {
  const { existsSync, mkdirSync } = fs;

  function redirected(argument: unknown, isWrite = false): unknown {
    const given = pathIn(argument);
    const file = given && path.resolve(given);
    if (!file || !isInside(file, folder) || existsSync(file)) return argument;
    const target = path.join(overlay, path.relative(folder, file));
    if (isWrite && existsSync(path.dirname(file))) mkdirSync(path.dirname(target), { recursive: true });
    return target;
  }

  for (const [name, usesOf] of Object.entries(FILE_OPERATIONS)) {
    const redirecting = (original: AnyFunction): AnyFunction =>
      function (...args) {
        const uses = usesOf(args);
        const changed = args.map((arg, at) =>
          uses[at] ? redirected(arg, uses[at].access === 'write') : arg,
        );
        return original.apply(this, changed);
      };
    patch(fs, name, redirecting);
    patch(fs, `${name}Sync`, redirecting);
    patch(fs.promises, name, redirecting);
  }
  patch(fs, 'existsSync', (original) => (file) => original(redirected(file)));
  syncBuiltinESMExports();
}
