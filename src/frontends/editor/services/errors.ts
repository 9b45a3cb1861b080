import path from 'node:path';
import * as vscode from 'vscode';
import { ToolcribError, type SourceLocation } from '../../../base/errors';
import { notify, type Action } from './notify';
import { positionOf } from './positions';
import { realPathOf } from './documents';
import { abridged } from './text';

/** The one place that shows failures. */
export class ErrorDisplay {
  constructor(private readonly log: vscode.LogOutputChannel) {}

  /** Shows the cause, the hint and a way to the line. Settles when the user answers, and never rejects. */
  async show(
    thrown: unknown,
    { subject, actions = [] }: { subject?: string; actions?: Action[] } = {},
  ): Promise<void> {
    const { code, message, hint, details } = ToolcribError.from(thrown);
    if (code === 'CANCELLED') return;
    const isUnexpected = !(thrown instanceof ToolcribError);
    if (isUnexpected) this.record(thrown);
    const cause = abridged(subject ? `${subject}: ${message}` : message, 400);
    const text = isUnexpected ? cause : `${cause.replace(/(?<![.!?…。！？])$/, '.')} ${abridged(hint, 300)}`;
    const showLog = { title: vscode.l10n.t('Show Log'), run: () => this.log.show() };
    const goTo = details.location ? [goToAction(details.location)] : [];
    await notify('error', text, ...actions, ...goTo, showLog).catch((next) => this.show(next));
  }

  /** For background work, whose failure is not worth an interruption. */
  record(thrown: unknown): void {
    if (typeof thrown === 'string') this.log.warn(thrown);
    else this.log.error(thrown instanceof Error ? thrown : String(thrown));
  }
}

function goToAction(location: SourceLocation): Action {
  return {
    title: vscode.l10n.t('Go to {0}:{1}', abridged(path.basename(location.file), 30), location.line),
    run: () => reveal(location),
  };
}

export async function reveal({ file, ...start }: SourceLocation): Promise<void> {
  const position = positionOf(start);
  const shown = vscode.window.visibleTextEditors.find(({ document }) => realPathOf(document.uri) === file);
  await vscode.window.showTextDocument(vscode.Uri.file(file), {
    selection: new vscode.Range(position, position),
    viewColumn: shown?.viewColumn ?? vscode.ViewColumn.One,
  });
}
