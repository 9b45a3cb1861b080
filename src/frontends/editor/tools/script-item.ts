import * as vscode from 'vscode';
import { manualOf } from '../../../catalog/manual';
import { kindOf } from '../../../kinds';
import { scriptId, type Script } from '../../../model/script';
import type { ScriptRunStatus } from '../services/run-status';
import { shortPath } from '../services/choose-script';
import { abridged, durationText } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import type { AgentFacts } from './agent-facts';

export const tokensText = (tokens: number): string =>
  vscode.l10n.t('~{0} tokens', tokens.toLocaleString(vscode.env.language));

function stateOf(
  script: Script,
  { running, last }: ScriptRunStatus,
): { icon: string; color?: string; text: string } {
  if (running > 0) return { icon: 'loading~spin', text: vscode.l10n.t('running') };
  if (script.error) {
    return {
      icon: 'warning',
      color: 'problemsWarningIcon.foreground',
      text: abridged(script.error.message, 120),
    };
  }
  if (!last) return { icon: kindOf(script).editor.icon, text: abridged(script.description, 120) };
  if (last.failure === 'CANCELLED') return { icon: 'circle-slash', text: vscode.l10n.t('cancelled') };
  if (last.failure) return { icon: 'error', color: 'testing.iconFailed', text: last.failure };
  return { icon: 'pass', color: 'testing.iconPassed', text: durationText(last.durationMs) };
}

/** Its `contextValue` is like `script tool promptx panel grantable manual packages`, for menus to match. */
export function scriptItem(
  { workspace, script: listed }: ScriptRef,
  activity: ScriptRunStatus,
  facts?: AgentFacts,
  isOn = false,
): vscode.TreeItem {
  const script = workspace.descriptions.get(listed) ?? listed;
  const { icon, color, text: state } = stateOf(script, activity);
  const cost = facts && tokensText(facts.tokens);
  const { grantable, editor, runsOn } = kindOf(script);
  const onOrOff = runsOn === 'watch' && (isOn ? vscode.l10n.t('switched on') : vscode.l10n.t('switched off'));
  // A description is long, and would push the cost out of sight.
  const text = (activity.last || activity.running ? [onOrOff, state, cost] : [onOrOff, cost, state])
    .filter(Boolean)
    .join(' · ');
  const abilities = [...(editor.runCommand ? [] : ['panel']), ...(grantable ? ['grantable'] : [])];
  if (runsOn === 'watch') abilities.push(isOn ? 'switchedOn' : 'switchedOff');
  const details = [
    ...(manualOf(script) ? ['manual'] : []),
    ...(workspace.packagesOf(script).length > 0 ? ['packages'] : []),
  ];
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;
  const line = (script.error?.location?.line ?? script.line) - 1;
  const tooltip = [
    script.title,
    script.description,
    script.error?.message,
    cost && vscode.l10n.t('Its definition adds {0} to each request of an agent.', cost),
    ...(facts?.problems.slice(0, 5) ?? []),
    shortPath(workspace, scriptId(script)),
  ];
  return {
    id: scriptId(script),
    label: script.name,
    description: text,
    tooltip: tooltip.filter(Boolean).join('\n\n'),
    accessibilityInformation: { label: `${script.name}, ${text}` },
    iconPath: new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined),
    collapsibleState: details.length > 0 ? Collapsed : None,
    contextValue: ['script', script.kind, script.format, ...abilities, ...details].join(' '),
    command: {
      command: 'vscode.open',
      title: vscode.l10n.t('Open Script'),
      arguments: [vscode.Uri.file(script.file), { selection: new vscode.Range(line, 0, line, 0) }],
    },
  };
}
