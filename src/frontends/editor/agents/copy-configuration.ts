import * as vscode from 'vscode';
import { notify } from '../services/notify';
import { pick } from '../services/pick';
import type { Services } from '../services/services';
import { logsCalls } from '../services/settings';
import { completeStep } from '../walkthrough/steps';
import { CLIENT_FORMATS, serversFor } from './configurations';
import { writeLauncher } from './launcher';
import { servedFolders } from './served-folders';

/** Copies the form that most clients read, and offers the others. Gives the text. */
export async function copyConfiguration({
  workspaces,
  trust,
  errors,
}: Services): Promise<string | undefined> {
  if (!trust.check()) return undefined;
  await workspaces.listed();
  const withTools = servedFolders(workspaces);
  const first = workspaces.all().slice(0, 1);
  const folders =
    withTools.length > 0 ? withTools : first.map((workspace) => ({ workspace, toolFolders: [] }));
  if (!folders[0]) {
    void notify('info', vscode.l10n.t('Open a folder first: the server offers the tools of a folder.'));
    return undefined;
  }
  const launcher = await writeLauncher(folders[0].workspace.store.home);
  const servers = serversFor(
    launcher,
    folders.map(({ workspace }) => workspace.root),
    folders[0].toolFolders,
    logsCalls(),
  );

  async function chooseFormat(): Promise<void> {
    const items = CLIENT_FORMATS.map((format) => ({
      label: format.clients,
      description: format.place,
      format,
    }));
    const chosen = await pick(items, vscode.l10n.t('Choose the client to copy it for'));
    if (chosen) await copy(chosen.format);
  }

  async function copy(format: (typeof CLIENT_FORMATS)[number]): Promise<string> {
    const text = format.text(servers);
    await vscode.env.clipboard.writeText(text);
    completeStep('hasCopied');
    const message = vscode.l10n.t(
      'Copied the MCP configuration for {0}. Other agents see only the secrets that you have shared.',
      format.clients,
    );
    const other = { title: vscode.l10n.t('Another Client…'), run: chooseFormat };
    notify('info', message, other).catch((thrown) => errors.show(thrown));
    return text;
  }
  return copy(CLIENT_FORMATS[0]!);
}
