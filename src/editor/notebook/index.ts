import * as vscode from 'vscode';
import type { GridRequest } from '../../protocol/grid';
import { Lazy } from '../../protocol/lazy';
import type { ScriptArgument } from '../services/choose-script';
import type { Services } from '../services/services';
import type { Assist } from './assist';
import { CELL_LANGUAGE, NOTEBOOK_TYPE, RENDERER_ID } from './ids';
import type { Kernel } from './kernel';

type KernelSource = () => Promise<Kernel>;

/** SQL notebooks, and Run Tool for a UDF. All but the registrations loads when a notebook opens. */
export function activate(services: Services): KernelSource {
  const controller = services.own(
    vscode.notebooks.createNotebookController('toolcrib.sqlite', NOTEBOOK_TYPE, 'SQLite'),
  );
  const messaging = vscode.notebooks.createRendererMessaging(RENDERER_ID);
  const lazyKernel = new Lazy(async () =>
    services.own(new (await import('./kernel')).Kernel(services, controller, messaging)),
  );
  const kernel: KernelSource = () => lazyKernel.get();

  controller.supportedLanguages = [CELL_LANGUAGE];
  controller.supportsExecutionOrder = true;
  controller.description = 'Toolcrib';
  controller.executeHandler = async (cells, notebook) => (await kernel()).execute(cells, notebook);
  services.own(
    messaging.onDidReceiveMessage(({ editor, message }) => {
      kernel()
        .then((loaded) => loaded.answer(editor, message as GridRequest))
        .catch((thrown) => services.errors.record(thrown));
    }),
  );
  services.own(
    vscode.workspace.registerNotebookSerializer(
      NOTEBOOK_TYPE,
      {
        deserializeNotebook: async (bytes) => (await import('./serializer')).readNotebook(bytes),
        serializeNotebook: async (data) => (await import('./serializer')).writeNotebook(data),
      },
      { transientOutputs: true },
    ),
  );
  registerAssistance(services, kernel);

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

function registerAssistance(services: Services, kernel: KernelSource): void {
  const cells = { notebookType: NOTEBOOK_TYPE, language: CELL_LANGUAGE };
  function provider<Answer>(pick: (module: typeof import('./assist')) => Assist<Answer>) {
    return async (document: vscode.TextDocument, position: vscode.Position): Promise<Answer | undefined> => {
      const holds = (notebook: vscode.NotebookDocument) =>
        notebook.getCells().some((cell) => cell.document === document);
      const notebook = vscode.workspace.notebookDocuments.find(holds);
      return notebook && pick(await import('./assist'))((await kernel()).open(notebook), document, position);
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
  const open = (await kernel()).open(notebook);
  if (open.holdsDataInMemory) {
    const question = vscode.l10n.t('The database of this notebook is in memory. Restarting empties it.');
    if (!(await vscode.window.showWarningMessage(question, { modal: true }, vscode.l10n.t('Restart'))))
      return;
  }
  open.disconnect();
  vscode.window.setStatusBarMessage(vscode.l10n.t('The next cell starts a new connection.'), 4000);
}
