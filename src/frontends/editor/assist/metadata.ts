import * as vscode from 'vscode';
import { mayBeScript } from '../../../formats/recognise';
import { realPathOf } from '../services/documents';
import { rangeIn } from '../services/positions';
import type { Services } from '../services/services';

type Document = vscode.TextDocument;

/** Undefined for most files, which so never load the parser. */
function cursorOf(document: Document, position: vscode.Position): [string, string, number] | undefined {
  const [file, text] = [realPathOf(document.uri), document.getText()];
  return mayBeScript(file, text) ? [file, text, document.offsetAt(position)] : undefined;
}

/** Completion, hover and Go to Definition inside a script's metadata. */
export class MetadataAssistant
  implements vscode.CompletionItemProvider, vscode.HoverProvider, vscode.DefinitionProvider
{
  constructor(private readonly services: Services) {}

  async provideCompletionItems(
    document: Document,
    position: vscode.Position,
  ): Promise<vscode.CompletionItem[]> {
    const cursor = cursorOf(document, position);
    if (!cursor) return [];
    const { completionsAt } = await import('../../../language/assist/completion');
    return completionsAt(...cursor).map((completion, order) => ({
      label: completion.label,
      kind:
        completion.kind === 'property' ? vscode.CompletionItemKind.Property : vscode.CompletionItemKind.Value,
      range: rangeIn(document, completion),
      insertText: new vscode.SnippetString(completion.snippet),
      documentation: new vscode.MarkdownString(completion.doc),
      // Before TypeScript's own, whose order starts at "10".
      sortText: `0${String(order).padStart(3, '0')}`,
      command: completion.continues ? { command: 'editor.action.triggerSuggest', title: '' } : undefined,
    }));
  }

  async provideHover(document: Document, position: vscode.Position): Promise<vscode.Hover | undefined> {
    const cursor = cursorOf(document, position);
    const found = cursor && (await import('../../../language/assist/explanation')).explanationAt(...cursor);
    if (!cursor || !found) return undefined;
    const contents = new vscode.MarkdownString();
    if ('doc' in found) contents.appendMarkdown(found.doc);
    else if (found.isBuiltin) contents.appendText(vscode.l10n.t('{0} is part of Node.', found.dependency));
    else contents.appendText(await this.installState(cursor[0], cursor[1], found.dependency));
    return new vscode.Hover(contents, rangeIn(document, found));
  }

  async provideDefinition(document: Document, position: vscode.Position): Promise<vscode.LocationLink[]> {
    const cursor = cursorOf(document, position);
    const found = cursor && (await import('../../../language/assist/explanation')).functionNamedAt(...cursor);
    if (!found) return [];
    const [originSelectionRange, targetRange] = [rangeIn(document, found.from), rangeIn(document, found.to)];
    return [{ originSelectionRange, targetUri: document.uri, targetRange }];
  }

  private async installState(file: string, text: string, name: string): Promise<string> {
    const { scripts } = (await import('../../../formats/read')).readSource(file, text);
    const packages = scripts.flatMap((script) => this.services.workspaces.forFile(file).packagesOf(script));
    const version = packages.find((state) => state.name === name && state.version)?.version;
    return version
      ? vscode.l10n.t('{0} {1} is installed for this script.', name, version)
      : vscode.l10n.t('The next run installs {0}.', name);
  }
}
