import * as vscode from 'vscode';
import type { LoggedCall } from '../../../model/logged-call';
import { abridged, durationText } from '../services/text';

export interface CallRow {
  call: LoggedCall;
}

function timeOf({ at }: LoggedCall): string {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? date.toLocaleTimeString(vscode.env.language) : date.toLocaleString(vscode.env.language);
}

function callerOf({ client, source }: LoggedCall): string {
  const names = {
    mcp: 'MCP',
    library: 'crib.tools()',
    editor: vscode.l10n.t('editor'),
    trigger: vscode.l10n.t('trigger'),
  };
  return client ? abridged(client, 40) : (names[source] ?? source);
}

export function summaryOf(call: LoggedCall): string {
  const { outcome } = call;
  const result = outcome.ok ? durationText(outcome.durationMs) : outcome.error.code;
  return [result, callerOf(call), timeOf(call)].join(' · ');
}

export function inputOf({ params, omitted }: LoggedCall): string {
  return omitted?.includes('params')
    ? vscode.l10n.t('The input was too large to keep.')
    : abridged(JSON.stringify(params ?? null), 400);
}

export const hasFailed = ({ outcome }: LoggedCall): boolean =>
  !outcome.ok && outcome.error.code !== 'CANCELLED';

function iconOf(call: LoggedCall): vscode.ThemeIcon {
  if (call.outcome.ok) return new vscode.ThemeIcon('pass', new vscode.ThemeColor('testing.iconPassed'));
  if (hasFailed(call)) return new vscode.ThemeIcon('error', new vscode.ThemeColor('testing.iconFailed'));
  return new vscode.ThemeIcon('circle-slash');
}

/** @param canRun a script that runs in the panel stands behind it */
export function callItem(row: CallRow, canRun: boolean): vscode.TreeItem {
  const { call } = row;
  const { id, outcome } = call;
  const [label, description] = [abridged(call.tool, 80), summaryOf(call)];
  const result = outcome.ok ? JSON.stringify(outcome.value) : outcome.error.message;
  return {
    id,
    label,
    description,
    tooltip: [`${label} · ${description}`, inputOf(call), abridged(result ?? '', 400)].join('\n\n').trim(),
    accessibilityInformation: { label: `${label}, ${description}` },
    iconPath: iconOf(call),
    contextValue: canRun ? 'call panel' : 'call',
    command: {
      command: canRun ? 'toolcrib.openCall' : 'toolcrib.showCallAsJson',
      title: vscode.l10n.t('Open Call'),
      arguments: [row],
    },
  };
}
