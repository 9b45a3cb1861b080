import fs from 'node:fs';
import path from 'node:path';
import { ToolcribError } from '../../../base/errors';
import { isFolder } from '../../../base/real-path';
import { moveScripts } from '../../../access/move';
import type { Move } from '../../../access/move-log';
import { shownPath } from '../../../catalog/names';
import type { Invocation } from '../invocation';
import { oneLine } from '../text';

export async function execute(invocation: Invocation): Promise<void> {
  const [typedOld, typedNew] = invocation.args as [string, string];
  const workspace = await invocation.workspace();
  const { root, catalog } = workspace;
  const hasOld = (folder: string) => fs.existsSync(path.resolve(folder, typedOld));
  const base = !hasOld(root) && hasOld('.') ? '.' : root;
  const [named, target] = [path.resolve(base, typedOld), path.resolve(base, typedNew)];
  const byName = hasOld(base)
    ? undefined
    : await catalog.resolve(typedOld).catch((thrown: unknown) => {
        if (ToolcribError.from(thrown).code === 'AMBIGUOUS_NAME') throw thrown;
        return undefined;
      });
  const from = byName?.script.file ?? named;
  // As with mv, a file may be moved into a folder.
  const isInto = path.extname(from) && !isFolder(from) && (isFolder(target) || /[\\/]$/.test(typedNew));
  const plan = await moveScripts(workspace, from, isInto ? path.join(target, path.basename(from)) : target);

  const shown = (move: Move) => ({ from: shownPath(move.from, root), to: shownPath(move.to, root) });
  const moved = [...plan.scripts, ...plan.companions].map(shown);
  invocation.output.result({ moved }, () =>
    moved.map(({ from, to }) => oneLine(`Moved ${from} to ${to}`)).join('\n'),
  );
}
