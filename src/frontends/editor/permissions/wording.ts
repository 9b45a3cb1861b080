import path from 'node:path';
import * as vscode from 'vscode';
import { isFolder } from '../../../base/real-path';
import type { Grants } from '../../../model/grants';
import type { Denial } from '../../../model/outcome';
import type { Workspace } from '../../../workspace';
import { shortPath } from '../services/choose-script';

/** More than this is cut short in a notification, and nobody should allow what they cannot read. */
export const READABLE_LENGTH = 400;

interface GrantLine {
  /** Such as "read data/a.csv". */
  text: string;
  grant: Partial<Grants>;
}

function pathText(workspace: Workspace, file: string): string {
  if (file === workspace.root) return vscode.l10n.t('the whole workspace');
  return isFolder(file) ? path.join(shortPath(workspace, file), path.sep) : shortPath(workspace, file);
}

function hostText(host: string): string {
  if (host === '*') return vscode.l10n.t('connect to any address, and listen');
  return host.startsWith('*.')
    ? vscode.l10n.t('connect to any public host under {0}', host.slice(2))
    : vscode.l10n.t('connect to {0}', host);
}

export function denialText(workspace: Workspace, { permission, target }: Denial): string {
  if (permission === 'net') return vscode.l10n.t('connect to {0}', target);
  if (permission === 'run') return vscode.l10n.t('start {0}', target);
  const shown = pathText(workspace, target);
  return permission === 'read' ? vscode.l10n.t('read {0}', shown) : vscode.l10n.t('write {0}', shown);
}

/** One line for each thing that `grants` allow. */
export function grantLines(workspace: Workspace, grants: Partial<Grants>): GrantLine[] {
  const shown = (file: string) => pathText(workspace, file);
  const linesFor = (key: Exclude<keyof Grants, 'run'>, textOf: (target: string) => string) =>
    (grants[key] ?? []).map((target) => ({ text: textOf(target), grant: { [key]: [target] } }));
  return [
    ...linesFor('read', (file) => vscode.l10n.t('read {0}', shown(file))),
    ...linesFor('write', (file) => vscode.l10n.t('read and write {0}', shown(file))),
    ...linesFor('net', hostText),
    ...(grants.run ? [{ text: vscode.l10n.t('start programs'), grant: { run: true } }] : []),
    ...linesFor('build', (name) => vscode.l10n.t('run the install script of {0}', name)),
  ];
}

export function grantsText(workspace: Workspace, grants: Partial<Grants>): string {
  return grantLines(workspace, grants)
    .map(({ text }) => text)
    .join('; ');
}

/** What the user must be told before giving `grants`, if anything. */
export async function warningFor(workspace: Workspace, grants: Partial<Grants>): Promise<string | undefined> {
  if (!grants.run || (await workspace.doctor()).sandbox === 'os') return undefined;
  return vscode.l10n.t(
    'At sandbox level "process", starting programs lifts every wall: the script can do anything that you can.',
  );
}
