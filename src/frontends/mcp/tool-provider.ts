import type { CallToolResult, Resource, Tool } from '@modelcontextprotocol/server';
import { messageOf } from '../../base/errors';
import type { Observer } from '../../model/outcome';
import { manualText, resourcesOf, type Manual } from './manuals';
import { ScriptWatcher } from './watcher';

export type ListName = 'tools' | 'manuals';

/** `client` is the name that it gave itself, for the call log. */
export type Caller = Observer & { client?: string };

export interface ToolEntry {
  name: string;
  manual?: Manual;
  /** What clients are shown. A broken script has none, though a call still says what is wrong with it. */
  tool?: Tool;
}

/** What a server offers: a workspace's tools, or a session's. It follows the files, and says when a list changes. */
export abstract class ToolProvider {
  /** Set by the server. */
  onChange?: (list: ListName) => void;
  protected readonly watcher: ScriptWatcher;
  /** Each list as clients know it, once one has asked. */
  private readonly sent = new Map<ListName, string>();
  private readonly lists = {
    tools: () => this.entries().flatMap(({ tool }) => tool ?? []),
    manuals: () => resourcesOf(this.entries()),
  };

  constructor(root: string) {
    this.watcher = new ScriptWatcher(root, ({ sawChange, changed }) =>
      this.search(sawChange, changed).catch((thrown) => this.warn(messageOf(thrown))),
    );
  }

  abstract callTool(name: string, args: Record<string, unknown>, caller: Caller): Promise<CallToolResult>;
  /** Logs a call that is not made, and rejects with `error`. */
  abstract refuse(name: string, args: Record<string, unknown>, caller: Caller, error: Error): Promise<never>;
  protected abstract entries(): ToolEntry[];
  /**
   * @param recompute ask again for computed metadata, which may come from an imported file
   * @param changed the only paths that need a look
   */
  protected abstract search(recompute?: boolean, changed?: string[]): Promise<void>;
  protected abstract warn(message: string): void;
  /** Waits for schemas that are still being computed. */
  protected settle?(): Promise<void>;

  listTools(): Promise<Tool[]> {
    return this.list('tools', this.lists.tools);
  }

  listManuals(): Promise<Resource[]> {
    return this.list('manuals', this.lists.manuals);
  }

  /** Undefined where there is no such manual. */
  async readManual(uri: string): Promise<string | undefined> {
    await this.search();
    return manualText(this.entries(), uri);
  }

  /** @param wasSaved a script was saved, which counts as a change of the tools even where they read the same */
  protected announceChanges(wasSaved: boolean): void {
    for (const [name, before] of this.sent) {
      const now = JSON.stringify(this.lists[name]());
      this.sent.set(name, now);
      if (now !== before || (name === 'tools' && wasSaved)) this.onChange?.(name);
    }
  }

  private async list<T>(name: ListName, read: () => T): Promise<T> {
    await this.search(name === 'tools');
    await this.settle?.();
    const answer = read();
    // Each search announces what it finds, since other clients may hold the older list.
    if (!this.sent.has(name)) this.sent.set(name, JSON.stringify(answer));
    return answer;
  }
}
