import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import type { Terminal } from '../../../sessions/control/client';
import type { Context } from './context';
import { isRemote, type SessionNode, type ShownSandbox } from './nodes';
import { chooseSession } from './pickers';
import { nameOf } from './tree-items';

const DEFAULT_SIZE = { rows: 24, columns: 80 };

/** A shell inside a sandbox, on the editor's screen. */
class SandboxTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<void>();
  private shell: Terminal | undefined;

  readonly onDidWrite = this.written.event;
  readonly onDidClose = this.closed.event;

  constructor(
    private readonly sandbox: ShownSandbox,
    private readonly onFailure: (error: ToolcribError) => void,
  ) {}

  open({ rows, columns }: vscode.TerminalDimensions = DEFAULT_SIZE): void {
    this.shell = this.sandbox.openTerminal!({ rows, columns }, (text) => this.written.fire(text));
    void this.shell.ended
      .catch((thrown: unknown) => this.onFailure(ToolcribError.from(thrown)))
      .finally(() => this.closed.fire());
  }

  handleInput(text: string): void {
    this.shell?.type(text);
  }

  setDimensions({ rows, columns }: vscode.TerminalDimensions): void {
    this.shell?.resize({ rows, columns });
  }

  close(): void {
    this.shell?.close();
  }
}

export async function openTerminal({ services, model }: Context, node?: SessionNode): Promise<void> {
  const session =
    services.trust.check() && (await chooseSession(model, node, (candidate) => !isRemote(candidate)));
  if (!session) return;
  const sandbox = node?.type === 'sandbox' ? node.sandbox : session.sandboxes[0]!;
  const pty = new SandboxTerminal(sandbox, (error) => void services.errors.show(error));
  const name = `${nameOf(session)} (${sandbox.type})`;
  vscode.window.createTerminal({ name, pty, iconPath: new vscode.ThemeIcon('vm'), isTransient: true }).show();
}
