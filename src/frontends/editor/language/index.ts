import * as vscode from 'vscode';
import { globOf, SOURCE_EXTENSIONS } from '../../../base/source-files';
import { SEVERITY_OF } from '../../../authoring/findings';
import { shippedFile } from '../../../shipped';
import type { Services } from '../services/services';
import { QuickFixes } from './code-actions';
import { OPEN_RULE } from './diagnostic';
import { Problems } from './problems';

const SOURCES = { scheme: 'file', pattern: globOf(SOURCE_EXTENSIONS) };

/** Findings, their fixes, and New Script. None of it runs a script, so none of it needs trust. */
export function activate(services: Services): { problems: Problems; quickFixes: QuickFixes } {
  const problems = new Problems(services);
  const quickFixes = new QuickFixes(problems);
  services.own(
    vscode.languages.registerCodeActionsProvider(SOURCES, quickFixes, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
  services.command('toolcrib.newScript', async (kind?: unknown, name?: unknown) =>
    (await import('./new-script')).newScript(services, kind, name),
  );
  services.command(OPEN_RULE, (code: string) => {
    if (!Object.hasOwn(SEVERITY_OF, code)) return undefined;
    return vscode.commands.executeCommand(
      'markdown.showPreviewToSide',
      vscode.Uri.file(shippedFile('rules', `${code}.md`)),
    );
  });
  return { problems, quickFixes };
}
