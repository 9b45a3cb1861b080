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
  readonly stateRemoved = new vscode.EventEmitter<string[]>();
  readonly secrets: Secrets;
  readonly activity = new RunStatus();
  readonly workspaces: Workspaces;

  constructor(readonly context: vscode.ExtensionContext) {
    this.log = this.own(vscode.window.createOutputChannel('Toolcrib', { log: true }));
    this.errors = new ErrorDisplay(this.log);
    const record = (thrown: unknown) => this.errors.record(thrown);
    this.store = new Store(resolveHome(), record);
    this.secrets = new Secrets(context.secrets, context.subscriptions, this.store, record);
    this.workspaces = this.own(new Workspaces(this.secrets, this.errors));
  }

  /** Disposes it when the extension ends. */
  own<T extends vscode.Disposable>(disposable: T): T {
    this.context.subscriptions.push(disposable);
    return disposable;
  }

  /** Listens until the extension ends. Whatever the listener throws is logged. */
  on<T>(event: vscode.Event<T>, listener: (value: T) => unknown): void {
    const guarded = async (value: T) => listener(value);
    this.own(event((value) => guarded(value).catch((thrown) => this.errors.record(thrown))));
  }

  /** Gives a function that does `work` once it has not been called for `quietMs`. A failure is logged. */
  debounced(quietMs: number, work: () => unknown): () => void {
    let timer: NodeJS.Timeout | undefined;
    const guarded = async () => work();
    this.own({ dispose: () => clearTimeout(timer) });
    return () => {
      clearTimeout(timer);
      timer = setTimeout(() => guarded().catch((thrown) => this.errors.record(thrown)), quietMs);
    };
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
