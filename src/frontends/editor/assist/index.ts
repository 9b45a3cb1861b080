import * as vscode from 'vscode';
import { SCRIPT_DOCUMENTS } from '../services/documents';
import type { Services } from '../services/services';
import { linksIn } from './links';
import { MetadataAssistant } from './metadata';
import { refreshTypes } from './typescript';

const MANUALS = { scheme: 'file', pattern: '**/*.manual.md' };

export function activate(services: Services): void {
  const { languages } = vscode;
  const metadata = new MetadataAssistant(services);
  const provideDocumentLinks = (document: vscode.TextDocument) => linksIn(services, document);
  services.own(languages.registerCompletionItemProvider(SCRIPT_DOCUMENTS, metadata, "'", '"'));
  services.own(languages.registerHoverProvider(SCRIPT_DOCUMENTS, metadata));
  services.own(languages.registerDefinitionProvider(SCRIPT_DOCUMENTS, metadata));
  services.own(
    languages.registerDocumentLinkProvider([...SCRIPT_DOCUMENTS, MANUALS], { provideDocumentLinks }),
  );
  services.own(services.activity.onDidChange(refreshTypes));
  services.command('toolcrib.writeDeclarations', async () =>
    (await import('./declarations')).writeDeclarationFile(services),
  );
}
