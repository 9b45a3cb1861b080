import * as vscode from 'vscode';
import { scriptId, stateKeyOf } from '../../../model/script';
import { ToolcribError } from '../../../base/errors';
import { kindOf } from '../../../kinds';
import type { Grants } from '../../../model/grants';
import { LIMITS } from '../../../base/limits';
import { parseHostGrant } from '../../../sandbox/network/host-grants';
import { chooseScript, type ScriptArgument } from '../services/choose-script';
import { askText, pick } from '../services/pick';
import type { Services } from '../services/services';
import { plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import { confirmIfUnconfined } from './consent';
import { grantLines } from './wording';

type Choice = vscode.QuickPickItem & { run?: () => Promise<unknown> };

export async function managePermissions(services: Services, argument: ScriptArgument): Promise<void> {
  const ref = await chooseScript(services.workspaces, argument, {
    placeHolder: vscode.l10n.t('Choose the script whose permissions to manage'),
    filter: (script) => kindOf(script).grantable,
    none: vscode.l10n.t('No script here can be given permissions.'),
  });
  while (ref) {
    const placeHolder = vscode.l10n.t('Choose something to allow or revoke, or press Escape when done');
    const title = vscode.l10n.t('Permissions of {0}', ref.script.name);
    const choice = await pick(await choicesFor(ref), placeHolder, { title });
    if (!choice?.run) return;
    await choice.run();
  }
}

function section(label: string, choices: Choice[]): Choice[] {
  return choices.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...choices] : [];
}

async function choicesFor(ref: ScriptRef): Promise<Choice[]> {
  const { workspace, script } = ref;
  const stored = await workspace.grantsOf(scriptId(script));
  const allow = async (grants: Partial<Grants> | undefined) =>
    grants && (await confirmIfUnconfined(ref, grants)) && workspace.grant(scriptId(script), grants);
  const allowPath = (key: 'read' | 'write', folder: boolean) => async () =>
    allow(await askPaths(ref, key, folder));

  const granted = grantLines(workspace, stored).map(({ text, grant }) => ({
    label: `$(close) ${plain(vscode.l10n.t('Revoke: {0}', text))}`,
    run: () => workspace.revoke(scriptId(script), grant),
  }));
  const additions = [
    { label: `$(file) ${vscode.l10n.t('Read a file…')}`, run: allowPath('read', false) },
    { label: `$(folder) ${vscode.l10n.t('Read a folder…')}`, run: allowPath('read', true) },
    { label: `$(edit) ${vscode.l10n.t('Read and write a folder…')}`, run: allowPath('write', true) },
    { label: `$(globe) ${vscode.l10n.t('Connect to a host…')}`, run: async () => allow(await askHost()) },
    ...(stored.run
      ? []
      : [{ label: `$(terminal) ${vscode.l10n.t('Start programs')}`, run: () => allow({ run: true }) }]),
    ...unbuiltPackages(ref)
      .filter((name) => !stored.build.includes(name))
      .map((name) => ({
        label: `$(package) ${plain(vscode.l10n.t('Run the install script of {0}', name))}`,
        description: vscode.l10n.t('inside the sandbox, before the next run'),
        run: () => allow({ build: [name] }),
      })),
  ];
  const limits = [
    limitChoice(
      vscode.l10n.t('Time limit in seconds'),
      (stored.timeoutMs ?? LIMITS.timeoutMs) / 1000,
      (seconds) => workspace.grant(scriptId(script), { timeoutMs: seconds * 1000 }),
    ),
    limitChoice(vscode.l10n.t('Memory limit in MiB'), stored.memoryMiB ?? LIMITS.memoryMiB, (memoryMiB) =>
      workspace.grant(scriptId(script), { memoryMiB }),
    ),
  ];
  return [
    ...section(vscode.l10n.t('allowed now'), granted),
    ...section(vscode.l10n.t('allow more'), additions),
    ...section(vscode.l10n.t('limits'), limits),
  ];
}

/** The installed packages whose install scripts were skipped. */
function unbuiltPackages({ workspace, script }: ScriptRef): string[] {
  const { name, dependencies } = workspace.known(script);
  return workspace.installer.installed({ name, key: stateKeyOf(script), dependencies })?.pendingBuilds ?? [];
}

async function askPaths({ workspace }: ScriptRef, key: 'read' | 'write', folder: boolean) {
  const picked = await vscode.window.showOpenDialog({
    defaultUri: vscode.Uri.file(workspace.root),
    openLabel: vscode.l10n.t('Allow'),
    canSelectFiles: !folder,
    canSelectFolders: folder,
  });
  return picked && { [key]: picked.map(({ fsPath }) => fsPath) };
}

async function askHost() {
  const prompt = vscode.l10n.t('The host to allow: host, host:port, *.domain, or * for every address');
  const validateInput = (text: string) => {
    try {
      return void (text.trim() && parseHostGrant(text.trim()));
    } catch (thrown) {
      const { message, hint } = ToolcribError.from(thrown);
      return plain(`${message} ${hint}`);
    }
  };
  const host = (await askText({ prompt, validateInput }))?.trim();
  return host ? { net: [host] } : undefined;
}

function limitChoice(prompt: string, current: number, store: (value: number) => Promise<unknown>): Choice {
  const validateInput = (text: string) =>
    /^[1-9]\d*$/.test(text.trim()) ? undefined : vscode.l10n.t('Enter a whole number above zero.');
  const run = async () => {
    const text = await askText({ prompt, value: `${current}`, validateInput });
    if (text) await store(Number(text));
  };
  return { label: `$(dashboard) ${prompt}`, description: `${current}`, run };
}
