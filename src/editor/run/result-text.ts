import * as vscode from 'vscode';
import type { SourceLocation } from '../../protocol/errors';
import type { Outcome } from '../../protocol/outcome';
import { shortPath } from '../services/choose-script';
import { durationText } from '../services/text';
import type { ScriptRef } from '../services/workspaces';

export interface ResultText {
  text: string;
  /** Where the text names the failing line, and where that leads. */
  link?: { range: vscode.Range; location: SourceLocation };
}

const INDENT = '  ';

export function headlineOf(name: string, outcome: Outcome): string {
  const duration = durationText(outcome.durationMs);
  const headline = outcome.ok
    ? vscode.l10n.t('{0} succeeded in {1}', name, duration)
    : vscode.l10n.t('{0} ended with {1} after {2}', name, outcome.error.code, duration);
  return outcome.sandbox ? vscode.l10n.t('{0} (sandbox: {1})', headline, outcome.sandbox) : headline;
}

/** How it ended, then the value: JSON, or the text itself where it has several lines. */
export function resultText({ workspace, script }: ScriptRef, outcome: Outcome): ResultText {
  const notes = [`${outcome.ok ? '✓' : '✗'} ${headlineOf(script.name, outcome)}`];
  const note = (text: string) => text.split(/\r\n|[\r\n]/).forEach((line) => notes.push(INDENT + line));
  let link: ResultText['link'];
  if (!outcome.ok) {
    const { message, scriptCode, problems = [], location, hint } = outcome.error;
    note(scriptCode ? `${message} [${scriptCode}]` : message);
    for (const problem of problems)
      if (!message.includes(problem.message)) note(`  ${problem.path}: ${problem.message}`);
    if (location) {
      const place = `${shortPath(workspace, location.file)}:${location.line}:${location.column}`;
      link = {
        range: new vscode.Range(notes.length, INDENT.length, notes.length, INDENT.length + place.length),
        location,
      };
      note(place);
    }
    note(hint);
  }
  for (const { permission, target } of outcome.denied ?? []) {
    note(vscode.l10n.t('Denied: {0} {1}', permission, shortPath(workspace, target)));
  }
  const { value } = outcome;
  const body = typeof value === 'string' && value.includes('\n') ? value : JSON.stringify(value, null, 2);
  return { text: `${[...notes, ...(value === undefined ? [] : ['', body])].join('\n')}\n`, link };
}
