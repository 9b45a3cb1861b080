import * as vscode from 'vscode';
import { Lazy } from '../../../base/lazy';
import type { CommandId, Services } from '../services/services';
import type { Context } from './context';
import { SessionFileSystem } from './file-system';
import type { SessionNode } from './nodes';
import { RESULT_SCHEME, Results } from './results';
import { SessionsTree } from './tree';
import { FILE_SCHEME, uriOf } from './uris';
import { SESSION_VIEW_TYPE } from './view-type';

type Command = (context: Context, ...args: never[]) => unknown;

const COMMANDS: Record<CommandId, () => Promise<Command>> = {
  'toolcrib.connectSession': async () => (await import('./connect')).connect,
  'toolcrib.releaseSession': async () => (await import('./connect')).release,
  'toolcrib.setRemoteToken': async () => (await import('./connect')).setRemoteToken,
  'toolcrib.runSessionTool': async () => (await import('./run-tool')).runTool,
  'toolcrib.takeSessionScreenshot': async () => (await import('./run-tool')).takeScreenshot,
  'toolcrib.openSessionTerminal': async () => (await import('./terminal')).openTerminal,
  'toolcrib.addSessionFiles': async () => (await import('./transfer')).addFiles,
  'toolcrib.saveSessionFile': async () => (await import('./transfer')).saveOut,
};

/** The Sessions view, its commands, and the file systems behind its files and results. */
export function activate(services: Services): SessionsTree {
  const tree = services.own(new SessionsTree(services));
  const results = new Results();
  const lazyContext = new Lazy(async (): Promise<Context> => {
    const parts = { services, results, model: await tree.model() };
    return { ...parts, panels: services.own(new (await import('./panels')).SessionPanels(parts)) };
  });
  const context = () => lazyContext.get();
  services.own(
    vscode.window.registerWebviewPanelSerializer(SESSION_VIEW_TYPE, {
      deserializeWebviewPanel: async (view, state) => (await context()).panels.restore(view, state),
    }),
  );

  for (const [id, load] of Object.entries(COMMANDS)) {
    services.command(id as CommandId, async (...args: never[]) => (await load())(await context(), ...args));
  }
  services.command('toolcrib.refreshSessions', async () => (await tree.model()).refresh());

  const dragAndDropController: vscode.TreeDragAndDropController<SessionNode> = {
    dragMimeTypes: ['text/uri-list'],
    dropMimeTypes: ['text/uri-list', 'files'],
    handleDrag(nodes, dragged) {
      const uris = nodes.flatMap((node) =>
        node.type === 'entry' ? [uriOf(node.session, node.path).toString()] : [],
      );
      if (uris.length > 0) dragged.set('text/uri-list', new vscode.DataTransferItem(uris.join('\r\n')));
    },
    async handleDrop(node, dropped) {
      const { dropFiles } = await import('./transfer');
      await dropFiles(await context(), node, dropped).catch(
        (thrown: unknown) => void services.errors.show(thrown),
      );
    },
  };
  const view = services.own(
    vscode.window.createTreeView('toolcrib.sessions', { treeDataProvider: tree, dragAndDropController }),
  );
  services.own(view.onDidChangeVisibility(({ visible }) => tree.setVisible(visible)));
  tree.setVisible(view.visible);

  const files = new SessionFileSystem(() => tree.model());
  services.own(vscode.workspace.registerFileSystemProvider(FILE_SCHEME, files, { isCaseSensitive: true }));
  services.own(vscode.workspace.registerFileSystemProvider(RESULT_SCHEME, results, { isReadonly: true }));
  return tree;
}
