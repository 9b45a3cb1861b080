import { setTimeout as delay } from 'node:timers/promises';
import type { CallToolResult, Resource, Tool } from '@modelcontextprotocol/sdk/types.js';
import { declaredAmong } from '../../access/variables';
import { messageOf, ToolcribError } from '../../base/errors';
import { nearest } from '../../base/nearest';
import type { LogEntry, Observer } from '../../model/outcome';
import { scriptId, type Script } from '../../model/script';
import type { Workspace } from '../../workspace';
import { DenialNotes } from './denial-notes';
import { MCP_LIMITS } from './limits';
import { Listing, type Entry } from './listing';
import { manualText, resourcesOf } from './manuals';
import { resultOf } from './results';
import type { ToolProvider } from './server';
import { ScriptWatcher } from './watcher';

export interface WorkspaceToolsOptions {
  /** Each reaches only the scripts that declare it. */
  env: Record<string, string>;
  timeoutMs?: number;
  onLog(entry: LogEntry): void;
}

/** Offers a workspace's tools as they are on disk, through its sandbox and with its stored grants. */
export class WorkspaceTools implements ToolProvider {
  onChange?: ToolProvider['onChange'];
  private readonly listing: Listing;
  private readonly watcher: ScriptWatcher;
  private readonly denials: DenialNotes;
  private readonly closing = new AbortController();
  private entries = new Map<string, Entry>();
  /** What the client has been told, once it has asked. */
  private readonly told: { tools?: string; manuals?: string } = {};
  private lastSearchMs = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly options: WorkspaceToolsOptions,
  ) {
    const onWarning = (message: string) => options.onLog({ level: 'warn', message });
    this.listing = new Listing(workspace, {
      describe: (script) =>
        workspace.describe(scriptId(script), { signal: this.closing.signal, onLog: this.logOf(script) }),
      onRead: () => this.publish(),
      onWarning,
    });
    this.watcher = new ScriptWatcher(workspace.root, (sawChange) =>
      this.search(sawChange).catch((thrown) => onWarning(messageOf(thrown))),
    );
    this.denials = new DenialNotes(workspace.store.home, onWarning);
  }

  listTools(): Promise<Tool[]> {
    return this.tell('tools', () => this.tools());
  }

  listManuals(): Promise<Resource[]> {
    return this.tell('manuals', () => this.manuals());
  }

  async readManual(uri: string): Promise<string | undefined> {
    await this.search();
    return manualText(this.entries.values(), uri);
  }

  async callTool(name: string, args: Record<string, unknown>, observer: Observer): Promise<CallToolResult> {
    // A call never waits for the watcher: the file itself says whether it has changed.
    const known = this.entries.get(name);
    const now =
      known?.input && (await this.workspace.catalog.resolve(known.source.file).catch(() => undefined));
    const isCurrent = now && now.script === known.source;
    const { script, input, output } = isCurrent ? known : await this.freshEntry(name);
    const params = input?.wrapped ? (args.input ?? null) : args;
    const options = {
      signal: observer.signal,
      onProgress: observer.onProgress,
      onLog: this.logOf(script),
      env: declaredAmong(script, this.options.env),
      timeoutMs: this.options.timeoutMs,
    };
    const outcome = await (isCurrent
      ? this.workspace.runResolved(now, params, options)
      : this.workspace.run(scriptId(script), params, options));
    if (outcome.denied) await this.denials.leave(script.file, outcome.denied, outcome.ok);
    return resultOf(outcome, output);
  }

  dispose(): void {
    this.closing.abort();
    this.watcher.dispose();
  }

  private logOf({ name }: Script): (entry: LogEntry) => void {
    return ({ level, message }) => this.options.onLog({ level, message: `[${name}] ${message}` });
  }

  private async freshEntry(name: string): Promise<Entry> {
    await this.search();
    const file = this.entries.get(name)?.source.file;
    await this.listing.settled((script) => file === undefined || script.file === file);
    this.publish();
    const entry = this.entries.get(name);
    if (entry) return entry;
    const meant = nearest(name, [...this.entries.keys()]);
    const message = `There is no tool named "${name}".${meant ? ` Did you mean "${meant}"?` : ''}`;
    throw new ToolcribError('NOT_FOUND', message, { hint: 'List the tools again: they follow the files.' });
  }

  private async tell<T>(what: 'tools' | 'manuals', list: () => T): Promise<T> {
    // The answer will be news enough.
    delete this.told[what];
    await this.search(what === 'tools');
    await Promise.race([this.listing.settled(), delay(MCP_LIMITS.describeMs, undefined, { ref: false })]);
    this.publish();
    this.told[what] = JSON.stringify(list());
    return list();
  }

  private async search(retry = false): Promise<void> {
    const startedAt = performance.now();
    try {
      await this.listing.update(retry);
      this.publish();
    } finally {
      // A search that had to read scripts says little about what the next will cost.
      const tookMs = performance.now() - startedAt;
      const files = [...this.entries.values()].map(({ source }) => source.file);
      this.watcher.follow(files, Math.min(tookMs, this.lastSearchMs));
      this.lastSearchMs = tookMs;
    }
  }

  private publish(): void {
    const before = this.entries;
    this.entries = new Map(this.listing.entries().map((entry) => [entry.name, entry]));
    const wasSaved = [...this.entries.values()].some(
      ({ name, source }) => before.get(name)?.source !== source,
    );
    for (const [what, list] of [
      ['tools', this.tools()],
      ['manuals', this.manuals()],
    ] as const) {
      const now = JSON.stringify(list);
      const isNews = this.told[what] !== now || (what === 'tools' && wasSaved);
      if (this.told[what] === undefined || !isNews) continue;
      this.told[what] = now;
      this.onChange?.(what);
    }
  }

  private tools(): Tool[] {
    return [...this.entries.values()].flatMap(({ tool }) => tool ?? []);
  }

  private manuals(): Resource[] {
    return resourcesOf(this.entries.values());
  }
}
