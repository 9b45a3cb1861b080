import * as vscode from 'vscode';
import type { Message } from '../../../protocol/rpc';
import { Lazy } from '../../../base/lazy';
import type { ScriptArgument } from '../services/choose-script';
import { confirm } from '../services/notify';
import type { Services } from '../services/services';
import type { Cursor } from './assist';
import { CELL_LANGUAGES, NOTEBOOK_TYPE, RENDERER_ID } from './ids';
import type { Kernel } from './kernel';
import { SaveAs } from './save-as';

type KernelSource = () => Promise<Kernel>;

/** SQL notebooks, and Run Tool for a UDF. All but the registrations loads when a notebook opens. */
export function activate(services: Services): KernelSource {
  const controller = services.own(
    vscode.notebooks.createNotebookController('toolcrib.sqlite', NOTEBOOK_TYPE, 'SQLite'),
  );
  const messaging = vscode.notebooks.createRendererMessaging(RENDERER_ID);
  const lazyKernel = new Lazy(
    async () => new (await import('./kernel')).Kernel(services, controller, messaging),
  );
  const kernel: KernelSource = () => lazyKernel.get();

  controller.supportedLanguages = CELL_LANGUAGES;
  controller.supportsExecutionOrder = true;
  controller.description = 'Toolcrib';
  controller.executeHandler = async (cells, notebook) => (await kernel()).execute(cells, notebook);
  services.on(messaging.onDidReceiveMessage, async ({ editor, message }) =>
    (await kernel()).answer(editor, message as Message),
  );
  const saveAs = new SaveAs(services);
  services.own(
    vscode.workspace.registerNotebookSerializer(
      NOTEBOOK_TYPE,
      {
        deserializeNotebook: async (bytes) => {
          // Loaded now, since the save itself waits less than two seconds for an extension.
          if (await saveAs.noteRead(bytes)) await Promise.all([kernel(), import('./moves')]);
          return (await import('./serializer')).readNotebook(bytes);
        },
        serializeNotebook: async (data) => (await import('./serializer')).writeNotebook(data),
      },
      { transientOutputs: true },
    ),
  );
  registerAssistance(services, kernel);
  followMoves(services, kernel, saveAs);

  const typedBefore = new Map<string, string[]>();
  services.command('toolcrib.runUdf', async (argument: ScriptArgument) =>
    (await import('./run-udf')).runUdf(services, argument, typedBefore),
  );
  services.command('toolcrib.newSqlNotebook', async () => {
    await (await import('./new-notebook')).openNewNotebook(['']);
  });
  services.command('toolcrib.restartSqlConnection', () => restart(kernel));
  return kernel;
}

function followMoves(services: Services, kernel: KernelSource, saveAs: SaveAs): void {
  async function savedAs(from: vscode.Uri, target: vscode.NotebookDocument): Promise<vscode.WorkspaceEdit> {
    (await kernel()).notebooks.move(from, target.uri);
    const edit = new vscode.WorkspaceEdit();
    (await import('./moves')).keepPaths(services, edit, target, { from, to: target.uri });
    return edit;
  }
  services.on(vscode.workspace.onWillSaveNotebookDocument, (event) => {
    const source = event.notebook.notebookType === NOTEBOOK_TYPE && saveAs.sourceOf(event.notebook);
    if (source) event.waitUntil(savedAs(source.uri, event.notebook));
  });
  let clean: vscode.Uri[] = [];
  services.on(vscode.workspace.onWillRenameFiles, (event) =>
    event.waitUntil(import('./moves').then((it) => it.editsForRenames(services, event.files, (clean = [])))),
  );
  services.on(vscode.workspace.onDidRenameFiles, async () =>
    (await import('./moves')).saveMoved(clean.splice(0)),
  );
}

function registerAssistance(services: Services, kernel: KernelSource): void {
  const cells = CELL_LANGUAGES.map((language) => ({ notebookType: NOTEBOOK_TYPE, language }));
  function provider<Answer>(pick: (module: typeof import('./assist')) => (...at: Cursor) => Promise<Answer>) {
    return async (document: vscode.TextDocument, position: vscode.Position): Promise<Answer | undefined> => {
      const holds = (notebook: vscode.NotebookDocument) =>
        notebook.getCells().some((cell) => cell.document === document);
      const notebook = vscode.workspace.notebookDocuments.find(holds);
      if (!notebook) return undefined;
      return pick(await import('./assist'))((await kernel()).notebooks.get(notebook), document, position);
    };
  }
  const provideCompletionItems = provider(({ completionsAt }) => completionsAt);
  const provideDefinition = provider(({ definitionAt }) => definitionAt);
  const provideHover = provider(({ hoverAt }) => hoverAt);
  services.own(vscode.languages.registerCompletionItemProvider(cells, { provideCompletionItems }, '.'));
  services.own(vscode.languages.registerDefinitionProvider(cells, { provideDefinition }));
  services.own(vscode.languages.registerHoverProvider(cells, { provideHover }));
}

async function restart(kernel: KernelSource): Promise<void> {
  const notebook = vscode.window.activeNotebookEditor?.notebook;
  if (notebook?.notebookType !== NOTEBOOK_TYPE) return;
  const open = (await kernel()).notebooks.get(notebook);
  const question = vscode.l10n.t('The database of this notebook is in memory. Restarting empties it.');
  if (open.holdsDataInMemory && !(await confirm(question, vscode.l10n.t('Restart')))) return;
  open.disconnect();
  vscode.window.setStatusBarMessage(vscode.l10n.t('The next cell starts a new connection.'), 4000);
}
