import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import type { Terminal } from '../../../sessions/control/client';
import type { Context } from './context';
import { isRemote, type SessionNode, type ShownSandbox } from './nodes';
import { chooseSession } from './pickers';
import { nameOf } from './tree-items';

const DEFAULT_SIZE = { rows: 24, columns: 80 };

/** A shell inside a sandbox, on the editor's screen. */
function terminalIn(sandbox: ShownSandbox, onFailure: (error: ToolcribError) => void): vscode.Pseudoterminal {
  const written = new vscode.EventEmitter<string>();
  const closed = new vscode.EventEmitter<void>();
  let shell: Terminal | undefined;
  return {
    onDidWrite: written.event,
    onDidClose: closed.event,
    open({ rows, columns } = DEFAULT_SIZE) {
      shell = sandbox.openTerminal!({ rows, columns }, (text) => written.fire(text));
      void shell.ended.catch((thrown) => onFailure(ToolcribError.from(thrown))).finally(() => closed.fire());
    },
    handleInput: (text) => shell?.type(text),
    setDimensions: ({ rows, columns }) => shell?.resize({ rows, columns }),
    close: () => shell?.close(),
  };
}

export async function openTerminal({ services, model }: Context, node?: SessionNode): Promise<void> {
  const session =
    services.trust.check() && (await chooseSession(model, node, (candidate) => !isRemote(candidate)));
  if (!session) return;
  const sandbox = node?.type === 'sandbox' ? node.sandbox : session.sandboxes[0]!;
  const pty = terminalIn(sandbox, (error) => void services.errors.show(error));
  const name = `${nameOf(session)} (${sandbox.type})`;
  vscode.window.createTerminal({ name, pty, iconPath: new vscode.ThemeIcon('vm'), isTransient: true }).show();
}
