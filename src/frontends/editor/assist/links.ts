import * as vscode from 'vscode';
import { realPathOf } from '../services/documents';
import { rangeIn } from '../services/positions';
import type { Services } from '../services/services';

/** Makes links of `@tool://name` and `@manual://name`. */
export async function linksIn(
  { workspaces }: Services,
  document: vscode.TextDocument,
): Promise<vscode.DocumentLink[]> {
  if (!/@(?:tool|manual):\/\//.test(document.getText())) return [];
  const [{ referencesIn }] = await Promise.all([
    import('../../../language/assist/references'),
    workspaces.listed(),
  ]);
  const file = realPathOf(document.uri);
  return referencesIn(file, document.getText(), workspaces.forFile(file).catalog.current()).map(
    (reference) => new vscode.DocumentLink(rangeIn(document, reference), vscode.Uri.file(reference.target)),
  );
}
