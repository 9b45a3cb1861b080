import * as vscode from 'vscode';
import { Lazy } from '../../../base/lazy';
import type { Services } from '../services/services';
import type { SessionsModel } from './model';
import type { SessionNode } from './nodes';

const POLL_MS = 2000;

/** The Sessions view. Nothing of sessions is loaded until it is shown, or a command needs it. */
export class SessionsTree implements vscode.TreeDataProvider<SessionNode>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<SessionNode | undefined>();
  private readonly lazyModel = new Lazy(
    async () => new (await import('./model')).SessionsModel(this.services, (row) => this.changed.fire(row)),
  );
  private timer: NodeJS.Timeout | undefined;

  readonly onDidChangeTreeData = this.changed.event;

  constructor(private readonly services: Services) {}

  model(): Promise<SessionsModel> {
    return this.lazyModel.get();
  }

  async getTreeItem(node: SessionNode): Promise<vscode.TreeItem> {
    return (await import('./tree-items')).itemFor(node);
  }

  async getChildren(parent?: SessionNode): Promise<SessionNode[]> {
    return (await this.model()).rows.draw(parent);
  }

  /** No event reports a change of memory, age or another process's files, so the view polls while it is visible. */
  setVisible(visible: boolean): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!visible) return;
    const poll = async () => {
      await this.lazyModel.value?.rows
        .update()
        .catch((thrown: unknown) => this.services.errors.record(thrown));
      if (this.timer === timer) timer.refresh();
    };
    const timer = (this.timer = setTimeout(() => void poll(), POLL_MS));
  }

  dispose(): void {
    this.setVisible(false);
  }
}
