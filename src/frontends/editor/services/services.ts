import * as vscode from 'vscode';
import { resolveHome } from '../../../store/home';
import { Store } from '../../../store/store';
import { RunStatus } from './run-status';
import { ErrorDisplay } from './errors';
import { Secrets } from './secrets';
import { TrustGuard } from './trust';
import { Workspaces } from './workspaces';

export type CommandId = `toolcrib.${string}`;

/** What every feature is given. */
export class Services {
  readonly log: vscode.LogOutputChannel;
  readonly errors: ErrorDisplay;
  readonly trust = new TrustGuard();
  readonly store: Store;
  /** Fired with the script files whose state was moved away or forgotten. */
  readonly stateRemoved: vscode.EventEmitter<string[]>;
  readonly secrets: Secrets;
  readonly activity: RunStatus;
  readonly workspaces: Workspaces;

  constructor(readonly context: vscode.ExtensionContext) {
    this.log = this.own(vscode.window.createOutputChannel('Toolcrib', { log: true }));
    this.errors = new ErrorDisplay(this.log);
    const record = (thrown: unknown) => this.errors.record(thrown);
    this.store = new Store(resolveHome(), record);
    this.stateRemoved = this.own(new vscode.EventEmitter());
    this.secrets = this.own(new Secrets(context.secrets, this.store, record));
    this.activity = this.own(new RunStatus());
    this.workspaces = this.own(new Workspaces(this.secrets, this.errors));
  }

  /** Disposes it when the extension ends. */
  own<T extends vscode.Disposable>(disposable: T): T {
    this.context.subscriptions.push(disposable);
    return disposable;
  }

  /** Registers a command. Whatever it throws is shown with its cause and hint. */
  command<Arguments extends unknown[]>(id: CommandId, handler: (...args: Arguments) => unknown): void {
    const guarded = async (...args: Arguments) => {
      try {
        return await handler(...args);
      } catch (thrown) {
        void this.errors.show(thrown);
        return undefined;
      }
    };
    this.own(vscode.commands.registerCommand(id, guarded));
  }
}
