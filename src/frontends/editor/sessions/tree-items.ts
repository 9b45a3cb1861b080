import * as vscode from 'vscode';
import { MIB } from '../../../base/limits';
import { abridged } from '../services/text';
import { isRemote, type SessionNode, type ShownSandbox, type ShownSession } from './nodes';
import { uriOf } from './uris';

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const TYPE_ICONS: Record<string, string> = { base: 'terminal', filesystem: 'files', browser: 'globe' };

const joined = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' · ');
const icon = (name: string) => new vscode.ThemeIcon(name);

export function nameOf({ sessionId }: ShownSession): string {
  return abridged(sessionId, 80) || '""';
}

export function detailsOf({ userId, folderName, owner, net }: ShownSession): string {
  const place = owner && ('url' in owner ? owner.url : vscode.l10n.t('process {0}', owner.pid));
  return joined(
    folderName,
    abridged(userId, 40),
    place,
    net && (net.join(', ') || vscode.l10n.t('no network')),
  );
}

function ageText(since: number): string {
  const minutes = Math.floor((Date.now() - since) / 60_000);
  if (minutes < 1) return vscode.l10n.t('new');
  return minutes < 120
    ? vscode.l10n.t('{0} min old', minutes)
    : vscode.l10n.t('{0} h old', Math.floor(minutes / 60));
}

function stateOf({ summary }: ShownSandbox): string {
  if (!summary) return '';
  if (summary.state === 'stopped') return joined(vscode.l10n.t('asleep'), ageText(summary.createdAt));
  return joined(
    vscode.l10n.t('running'),
    ageText(summary.createdAt),
    `${Math.ceil(summary.memoryBytes / MIB)} MiB`,
  );
}

function sizeText(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < MIB ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / MIB).toFixed(1)} MiB`;
}

function entryItem({ session, path, entry }: Extract<SessionNode, { type: 'entry' }>): vscode.TreeItem {
  const uri = uriOf(session, path);
  const shared = {
    id: uri.toString(),
    label: path.at(-1),
    resourceUri: uri,
    contextValue: entry.kind,
    tooltip: uri.path,
  };
  if (path.length === 0)
    return {
      ...shared,
      label: vscode.l10n.t('Files'),
      description: uri.path,
      iconPath: icon('folder'),
      collapsibleState: Expanded,
    };
  if (entry.kind === 'folder')
    return { ...shared, iconPath: vscode.ThemeIcon.Folder, collapsibleState: Collapsed };
  if (entry.kind === 'other') return { ...shared, iconPath: icon('file-symlink-file') };
  const command = { command: 'vscode.open', title: vscode.l10n.t('Open File'), arguments: [uri] };
  return { ...shared, description: sizeText(entry.size), command };
}

/** A row's `viewItem` is its type, then `terminal` and `browser` where those commands apply. */
export function itemFor(node: SessionNode): vscode.TreeItem {
  const abilities = (sandboxes: ShownSandbox[]) => [
    ...(sandboxes.some(({ openTerminal }) => openTerminal) ? ['terminal'] : []),
    ...(sandboxes.some(({ type }) => type === 'browser') ? ['browser'] : []),
  ];
  switch (node.type) {
    case 'session':
      return {
        id: node.session.id,
        label: nameOf(node.session),
        description: detailsOf(node.session),
        iconPath: icon(isRemote(node.session) ? 'remote' : node.session.owner ? 'hubot' : 'vm'),
        contextValue: ['session', ...abilities(node.session.sandboxes)].join(' '),
        collapsibleState: Expanded,
      };
    case 'sandbox':
      return {
        id: `${node.session.id}/${node.sandbox.id}`,
        label: node.sandbox.type,
        description: stateOf(node.sandbox),
        tooltip: node.sandbox.id,
        iconPath: icon(TYPE_ICONS[node.sandbox.type] ?? 'package'),
        contextValue: ['sandbox', ...abilities([node.sandbox])].join(' '),
        collapsibleState: Collapsed,
      };
    case 'sandboxTool':
      return {
        id: `${node.session.id}/${node.sandbox.id}/${node.tool.name}`,
        label: node.tool.name,
        description: abridged(node.tool.description, 120),
        tooltip: node.tool.description,
        iconPath: icon('tools'),
        contextValue: 'tool',
        collapsibleState: None,
      };
    case 'entry':
      return entryItem(node);
    case 'note':
      return {
        label: abridged(node.text, 200),
        tooltip: node.text,
        iconPath: icon('info'),
        command: node.command ? { command: node.command, title: node.text } : undefined,
      };
  }
}
