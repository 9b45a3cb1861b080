import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import { failure, type Outcome } from '../../../model/outcome';
import type { Run, ShownRun } from '../../../protocol/panel';
import { hasFailed, isMcpResult, type McpContent, type McpResult } from '../../../sessions/results';
import type { ShownSession } from './nodes';
import type { Results } from './results';

const IMAGE_ENDINGS: Record<string, string> = {
  'image/png': 'png',
  'image/jpeg': 'jpg',
  'image/webp': 'webp',
};

function lineFor({ text = '', description }: McpContent): string {
  const body = text.replace(/\n$/, '');
  return description && description !== 'stdout' ? `[${description}] ${body}` : body;
}

/** Opens a result in a read-only editor: its first image, else its text. */
export function openValue(results: Results, name: string, value: unknown): Promise<void> {
  if (!isMcpResult(value))
    return results.show(`${name}.json`, Buffer.from(JSON.stringify(value ?? null, null, 2)));
  const image = value.content.find(
    ({ data, mimeType = '' }) => typeof data === 'string' && Object.hasOwn(IMAGE_ENDINGS, mimeType),
  );
  if (image)
    return results.show(`${name}.${IMAGE_ENDINGS[image.mimeType!]}`, Buffer.from(image.data!, 'base64'));
  const lines = value.content.filter(({ text }) => typeof text === 'string').map(lineFor);
  return results.show(`${name}.txt`, Buffer.from(`${lines.filter(Boolean).join('\n')}\n`));
}

/** The usual hint names a flag, which a session of this window does not have. */
export function withEditorHint(outcome: Outcome, session: ShownSession | undefined): Outcome {
  if (outcome.ok || session?.owner) return outcome;
  if (outcome.error.code !== 'PERMISSION_DENIED' || outcome.denied?.[0]?.permission !== 'net') return outcome;
  return {
    ...outcome,
    error: { ...outcome.error, hint: vscode.l10n.t('Connect a new session, and name that host.') },
  };
}

/** A command or a cell as a person reads it: each stream labelled, and failed if its exit code or an exception says so. */
function asCommand(outcome: Outcome, result: McpResult): Outcome {
  const content = result.content
    .filter(({ description, text }) => text !== '' && !(description === 'returncode' && text === '0'))
    .map((item) => (item.type === 'text' ? { type: 'text', text: lineFor(item) } : item));
  const value = content.length > 0 ? { content } : undefined;
  if (!outcome.ok || !hasFailed(result)) return { ...outcome, value };
  const message = result.raised
    ? vscode.l10n.t('The cell raised an exception.')
    : vscode.l10n.t("The command's exit code is not 0.");
  const { error } = failure(
    new ToolcribError('TOOL_FAILED', message, { hint: vscode.l10n.t('Its output is below.') }),
  );
  return { ...outcome, ok: false, error, value };
}

export function shownRun(run: Run, session: ShownSession | undefined): ShownRun {
  const outcome = withEditorHint(run.outcome, session);
  const shown = { ...run, outcome, denials: [], canSave: false };
  if (!isMcpResult(outcome.value) || outcome.value.content[0]?.description !== 'stdout') return shown;
  // Its logs are its output, which the result now has.
  return { ...shown, outcome: asCommand(outcome, outcome.value), logs: { entries: [], dropped: 0 } };
}
