import { setTimeout as delay } from 'node:timers/promises';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { declaredAmong } from '../../access/variables';
import { ToolcribError } from '../../base/errors';
import { nearest } from '../../base/nearest';
import type { LogEntry } from '../../model/outcome';
import { scriptId, stateKeyOf, type Script } from '../../model/script';
import type { Workspace } from '../../workspace';
import { isWholeServer } from '../../model/server';
import { DenialNotes } from './denial-notes';
import { MCP_LIMITS } from './limits';
import { Listing, type Entry } from './listing';
import { loggedAnswer } from './logged-answer';
import { validName } from './names';
import { resultOf } from './results';
import type { NamedTool, Selection } from './selection';
import { ToolProvider, type Caller } from './tool-provider';

export interface WorkspaceToolsOptions {
  /** Each reaches only the scripts that declare it. */
  env: Record<string, string>;
  timeoutMs?: number;
  only?: Selection;
  onLog(entry: LogEntry): void;
}

/** Offers a workspace's tools as they are on disk, through its sandbox and with its stored grants. */
export class WorkspaceTools extends ToolProvider {
  private readonly listing: Listing;
  private readonly denials: DenialNotes;
  private readonly closing = new AbortController();
  private byName = new Map<string, Entry>();

  constructor(
    private readonly workspace: Workspace,
    private readonly options: WorkspaceToolsOptions,
  ) {
    super(workspace.root);
    const onWarning = (message: string) => this.warn(message);
    this.listing = new Listing(workspace, {
      describe: (script) => this.describe(script),
      inquire: async (retry) =>
        (await workspace.inquirer()).aboutWorkspace({ signal: this.closing.signal }, { retry }),
      only: options.only,
      onRead: () => this.publish(),
      onWarning,
    });
    this.denials = new DenialNotes(workspace.store.home, onWarning);
  }

  async callTool(
    name: string,
    args: Record<string, unknown>,
    { client, signal, onProgress, onLog }: Caller,
  ): Promise<CallToolResult> {
    const { calls } = this.workspace;
    const origin = { source: 'mcp', client } as const;
    // A call never waits for the watcher: the file itself says whether it has changed.
    const known = this.byName.get(name);
    const now =
      known?.input && (await this.workspace.catalog.resolve(scriptId(known.source)).catch(() => undefined));
    const isCurrent = now && now.script === known.source;
    const { script, input, output } = isCurrent
      ? known
      : await this.freshEntry(name).catch(calls.refused({ origin, target: name, params: args }));
    const params = input ? input.paramsOf(args) : args;
    const options = {
      signal,
      onProgress,
      onLog: (entry: LogEntry) => {
        this.logOf(script)(entry);
        onLog?.(entry);
      },
      env: declaredAmong(script, this.options.env),
      timeoutMs: this.options.timeoutMs,
    };
    const { outcome, result } = await loggedAnswer(
      calls,
      {
        origin,
        target: script,
        params,
        run: (tracked) =>
          isCurrent
            ? this.workspace.runResolved(now, params, tracked)
            : this.workspace.run(scriptId(script), params, tracked),
        resultOf: (ran) => resultOf(ran, script, output),
      },
      options,
    );
    if (outcome.denied) await this.denials.leave(stateKeyOf(script), outcome.denied, outcome.ok);
    return result;
  }

  refuse(name: string, args: Record<string, unknown>, { client }: Caller, error: Error): Promise<never> {
    const { script, input } = this.byName.get(name) ?? {};
    const params = input ? input.paramsOf(args) : args;
    return this.workspace.calls.refused({
      origin: { source: 'mcp', client },
      target: script ?? name,
      params,
    })(error);
  }

  dispose(): void {
    this.closing.abort();
    this.watcher.dispose();
  }

  private describe(script: Script): Promise<Script> {
    // A server may not start without its variables, and goes on to serve the calls.
    const env = script.server && declaredAmong(script, this.options.env);
    const options = { signal: this.closing.signal, onLog: this.logOf(script), env };
    return this.workspace.describe(scriptId(script), options);
  }

  private logOf({ name }: Script): (entry: LogEntry) => void {
    return ({ level, message }) => this.options.onLog({ level, message: `[${name}] ${message}` });
  }

  private async freshEntry(name: string): Promise<Entry> {
    await this.search();
    const source = this.byName.get(name)?.source ?? this.listing.serverFor(name);
    await this.listing.settled(source && ((script) => stateKeyOf(script) === stateKeyOf(source)));
    this.publish();
    const entry = this.byName.get(name);
    if (entry) return entry;
    // Throws why the server does not start.
    if (source && isWholeServer(source)) await this.describe(source);
    const meant = nearest(name, [...this.byName.keys()]);
    const message = `There is no tool named "${name}".${meant ? ` Did you mean "${meant}"?` : ''}`;
    throw new ToolcribError('NOT_FOUND', message, { hint: 'List the tools again: they follow the files.' });
  }

  protected entries(): Entry[] {
    return [...this.byName.values()];
  }

  protected warn(message: string): void {
    this.options.onLog({ level: 'warn', message });
  }

  protected override async settle(): Promise<void> {
    await Promise.race([this.listing.settled(), delay(MCP_LIMITS.describeMs, undefined, { ref: false })]);
    this.publish();
    const served = this.entries().map(({ script }): NamedTool => [
      [script.name, validName(script)],
      script.file,
    ]);
    for (const warning of this.options.only?.warningsFor?.(served) ?? []) this.warn(warning);
  }

  protected async search(retry = false, changed?: string[]): Promise<void> {
    const startedAt = performance.now();
    try {
      await this.listing.update(retry, changed);
      this.publish();
    } finally {
      const files = this.entries().map(({ source }) => source.file);
      this.watcher.follow(files, changed ? undefined : performance.now() - startedAt);
    }
  }

  private publish(): void {
    const before = this.byName;
    this.byName = new Map(this.listing.entries().map((entry) => [entry.name, entry]));
    this.announceChanges(this.entries().some(({ name, source }) => before.get(name)?.source !== source));
  }
}
