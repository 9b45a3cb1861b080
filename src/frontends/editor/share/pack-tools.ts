import path from 'node:path';
import * as vscode from 'vscode';
import { shownPath } from '../../../catalog/names';
import { scriptId } from '../../../model/script';
import { EXTENSIONS, isPackName, packTools, type PackResult } from '../../../share/pack/pack';
import { packable } from '../../../share/pack/units';
import type { Workspace } from '../../../workspace';
import { grantsText } from '../permissions/wording';
import { notify } from '../services/notify';
import { askText, pick, pickMany } from '../services/pick';
import { logWriter, withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { plain } from '../services/text';

async function askTargets(workspace: Workspace): Promise<string[] | undefined> {
  const items = (await packable(workspace)).map((script) => ({
    label: plain(script.name),
    description: plain(shownPath(script.file, workspace.root)),
    picked: !script.error && !script.server?.command,
    script,
  }));
  const chosen = await pickMany(items, { placeHolder: vscode.l10n.t('Which tools go into the pack?') });
  return chosen?.length ? chosen.map(({ script }) => scriptId(script)) : undefined;
}

function askName({ root }: Workspace): Thenable<string | undefined> {
  const suggested = path.basename(root).toLowerCase().replace(/\s+/g, '-');
  return askText({
    prompt: vscode.l10n.t('The name of the pack'),
    value: isPackName(suggested) ? suggested : 'my-tools',
    validateInput: (name) =>
      isPackName(name) ? undefined : vscode.l10n.t('Use lowercase letters, digits and hyphens.'),
  });
}

function report(workspace: Workspace, { file, tools, warnings }: PackResult): void {
  const lines = tools.map(
    ({ name, permissions }) =>
      `${name}: ${grantsText(workspace, permissions) || vscode.l10n.t('no permissions')}`,
  );
  const detail = plain([...lines, ...warnings].join('\n'));
  void vscode.window.showInformationMessage(plain(vscode.l10n.t('Wrote {0}.', path.basename(file))), {
    modal: true,
    detail,
  });
}

export async function askAndPack({ log }: Services, workspace: Workspace): Promise<void> {
  if (vscode.workspace.textDocuments.some(({ isDirty, isUntitled }) => isDirty && !isUntitled))
    void notify('info', vscode.l10n.t('Files are packed as they were last saved.'));
  const targets = await askTargets(workspace);
  if (!targets) return;
  const formats = [
    { label: vscode.l10n.t('npm package'), description: '.tgz', format: 'npm' as const },
    { label: vscode.l10n.t('MCP bundle'), description: '.mcpb', format: 'mcpb' as const },
  ];
  const { format } = (await pick(formats, vscode.l10n.t('Which kind of pack?'))) ?? {};
  const name = format && (await askName(workspace));
  if (!name) return;
  const suggested = path.join(workspace.root, name.replace(/.*\//, '') + EXTENSIONS[format]);
  const out = await vscode.window.showSaveDialog({ defaultUri: vscode.Uri.file(suggested) });
  if (!out) return;
  const result = await withProgress(vscode.l10n.t('Packing {0}', name), (observer) =>
    packTools(workspace, {
      ...observer,
      onLog: logWriter(log, name),
      targets,
      format,
      name,
      out: out.fsPath,
    }),
  );
  report(workspace, result);
}
