import * as vscode from 'vscode';
import type { Services } from '../services/services';
import { linksIn } from './links';
import { MetadataAssistant } from './metadata';
import { refreshTypes } from './typescript';

const SCRIPTS = ['javascript', 'typescript', 'javascriptreact', 'typescriptreact'].map((language) => ({
  language,
  scheme: 'file',
}));
const MANUALS = { scheme: 'file', pattern: '**/*.manual.md' };

export function activate(services: Services): void {
  const { languages } = vscode;
  const metadata = new MetadataAssistant(services);
  const provideDocumentLinks = (document: vscode.TextDocument) => linksIn(services, document);
  services.own(languages.registerCompletionItemProvider(SCRIPTS, metadata, "'", '"'));
  services.own(languages.registerHoverProvider(SCRIPTS, metadata));
  services.own(languages.registerDefinitionProvider(SCRIPTS, metadata));
  services.own(languages.registerDocumentLinkProvider([...SCRIPTS, MANUALS], { provideDocumentLinks }));
  services.own(services.activity.onDidChange(refreshTypes));
  services.command('toolcrib.writeDeclarations', async () =>
    (await import('./declarations')).writeDeclarationFile(services),
  );
}
