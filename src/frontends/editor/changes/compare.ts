import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import { readSource } from '../../../formats/read';
import type { Change } from '../../../share/diff/contracts';
import { markOf } from '../../../share/diff/marks';
import { diffWorkspace } from '../../../share/diff/workspace';
import { saveWithImports, uriOf } from '../services/documents';
import { notify } from '../services/notify';
import { withProgress } from '../services/progress';
import type { Services } from '../services/services';
import type { BreakMarks } from './marks';

/** What `toolcrib diff` does. It asks a guest for computed schemas, which the marks made while typing never do. */
export async function compareWithHead(
  { trust, workspaces, log, errors }: Services,
  marks: BreakMarks,
): Promise<Change[]> {
  if (!trust.check()) return [];
  for (const { workspace, script } of workspaces.scripts()) await saveWithImports(workspace, script);
  const changes: Change[] = [];
  let compared = 0;
  for (const workspace of workspaces.all()) {
    const title = vscode.l10n.t('Comparing the tools with the last commit');
    try {
      changes.push(...(await withProgress(title, (observer) => diffWorkspace(workspace, 'HEAD', observer))));
      compared++;
    } catch (thrown) {
      // A folder that is in no repository holds up no other.
      if (ToolcribError.from(thrown).code === 'CANCELLED') throw thrown;
      void errors.show(thrown);
    }
  }
  if (compared === 0) return [];
  for (const { tool, breaking, message } of changes) log[breaking ? 'warn' : 'info'](`[${tool}] ${message}`);
  const breaks = changes.filter(({ breaking }) => breaking);
  for (const file of new Set(breaks.flatMap(({ script }) => script?.file ?? []))) {
    const document = await vscode.workspace.openTextDocument(uriOf(file));
    const reading = readSource(file, document.getText());
    const own = breaks.filter(({ script }) => script?.file === file);
    await marks.keep(
      document,
      own.map((change) => markOf(change, reading)),
    );
  }
  const text = vscode.l10n.t(
    'Changes since the last commit: {0}. Breaking: {1}.',
    changes.length,
    breaks.length,
  );
  const show = { title: vscode.l10n.t('Show Changes'), run: () => log.show() };
  void notify(breaks.length > 0 ? 'warning' : 'info', text, ...(changes.length > 0 ? [show] : []));
  return changes;
}
