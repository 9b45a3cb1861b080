import type { CallToolResult, Resource, Tool } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../base/errors';
import type { LogEntry, Observer } from '../../model/outcome';
import { Semaphore } from '../../base/semaphore';
import { Validators } from '../../schema/validators';
import type { Script } from '../../model/script';
import type { AgentSession } from '../../sessions/agent';
import { isMcpResult, type McpContent } from '../../sessions/results';
import type { Workspace } from '../../workspace';
import { manualFor, manualText, mentionOf, resourcesOf, type Manual } from './manuals';
import { uniqueNames } from './names';
import { denialLines, resultOf, text } from './results';
import { advertisedInput } from '../../schema/agents/advertised';
import type { ToolProvider } from './server';
import { ScriptWatcher } from './watcher';

interface Offered {
  tool: Tool;
  /** Absent for a built-in tool. */
  script?: Script;
}

/** MCP's text blocks have no label, and a model must still tell output from errors and the exit code. */
function labelled({ description, ...block }: McpContent): McpContent[] {
  if (description === undefined || description === 'stdout') return [block];
  return block.text ? [{ ...block, text: `${description}: ${block.text}` }] : [];
}

/** Offers one session's shell, files and browser, and the workspace's tools inside it. */
export class SessionTools implements ToolProvider {
  onChange?: ToolProvider['onChange'];
  private readonly validators: Validators;
  private readonly watcher: ScriptWatcher;
  private readonly turns = new Semaphore(1);
  /** What the client has been told, once it has asked. */
  private readonly told: { tools?: string; manuals?: string } = {};
  /** What `offered` was made from. */
  private scripts: Script[] | undefined;
  private offered: Offered[] = [];
  private lastSearchMs = 0;
  private disposed = false;
  private originals = new Map<string, { name: string; wrapped: boolean }>();

  constructor(
    private readonly session: AgentSession,
    private readonly workspace: Workspace,
    private readonly calls: { timeoutMs?: number; onLog(entry: LogEntry): void },
  ) {
    this.validators = new Validators(workspace.store.cacheFolder);
    this.watcher = new ScriptWatcher(workspace.root, (sawChange) =>
      this.search(sawChange).catch((thrown) => this.warn(messageOf(thrown))),
    );
  }

  listTools(): Promise<Tool[]> {
    return this.tell('tools', () => this.tools());
  }

  listManuals(): Promise<Resource[]> {
    return this.tell('manuals', () => resourcesOf(this.entries()));
  }

  async readManual(uri: string): Promise<string | undefined> {
    await this.search();
    return manualText(this.entries(), uri);
  }

  async callTool(
    advertised: string,
    args: Record<string, unknown>,
    observer: Observer,
  ): Promise<CallToolResult> {
    if (!this.session.isBuiltIn(advertised) && !this.originals.has(advertised)) await this.search();
    const { name = advertised, wrapped } = this.originals.get(advertised) ?? {};
    const outcome = await this.session.callTool(name, wrapped ? args.input : args, {
      ...this.calls,
      ...observer,
    });
    if (!this.session.isBuiltIn(name) || !isMcpResult(outcome.value)) return resultOf(outcome);
    // The error's message is already the text of that result, unless it has what was printed before a timeout.
    if (!outcome.ok && outcome.error.code !== 'TIMEOUT') return resultOf({ ...outcome, value: undefined });
    const content = outcome.value.content.flatMap(labelled) as CallToolResult['content'];
    return {
      content: [...content, ...denialLines(outcome.denied).map(text)],
      isError: outcome.value.isError,
    };
  }

  dispose(): void {
    this.disposed = true;
    this.watcher.dispose();
  }

  private warn(message: string): void {
    if (!this.disposed) this.calls.onLog({ level: 'warn', message });
  }

  private async tell<T>(what: 'tools' | 'manuals', list: () => T): Promise<T> {
    // The answer will be news enough.
    delete this.told[what];
    await this.search(what === 'tools');
    const answer = list();
    this.told[what] = JSON.stringify(answer);
    return answer;
  }

  /**
   * Asks the session only where its tools may differ: that counts as use, and would keep it from going idle.
   * @param recompute also where no script has changed, since computed metadata may come from an import
   */
  private search(recompute = false): Promise<void> {
    return this.turns.run('', undefined, async () => {
      const startedAt = performance.now();
      let tookMs = 0;
      try {
        const scripts = await this.workspace.catalog.list();
        tookMs = performance.now() - startedAt;
        const isSame =
          scripts.length === this.scripts?.length &&
          scripts.every((script, at) => script === this.scripts![at]);
        const mayDiffer = !isSame || (recompute && scripts.some(({ computed }) => computed.length > 0));
        const before = new Set(this.offered.map(({ script }) => script));
        if (mayDiffer) await this.read(scripts);
        this.announce(
          'tools',
          this.tools(),
          this.offered.some(({ script }) => !before.has(script)),
        );
        this.announce('manuals', resourcesOf(this.entries()));
      } finally {
        // A search that had to read scripts says little about what the next will cost.
        this.watcher.follow(
          (this.scripts ?? []).map(({ file }) => file),
          Math.min(tookMs, this.lastSearchMs),
        );
        this.lastSearchMs = tookMs;
      }
    });
  }

  private announce(what: 'tools' | 'manuals', list: unknown[], wasSaved = false): void {
    if (this.told[what] === undefined) return;
    const now = JSON.stringify(list);
    if (this.told[what] === now && !wasSaved) return;
    this.told[what] = now;
    this.onChange?.(what);
  }

  private async read(scripts: Script[]): Promise<void> {
    const infos = await this.session.listTools();
    const names = uniqueNames(
      infos.map(({ name }) => ({ name, file: name })),
      '',
    );
    const byName = new Map(scripts.map((script) => [script.name, script]));
    const [offered, originals]: [Offered[], typeof this.originals] = [[], new Map()];
    for (const [at, { name, description, inputSchema }] of infos.entries()) {
      try {
        const isBuiltIn = this.session.isBuiltIn(name);
        if (!isBuiltIn) await this.validators.codeFor(inputSchema, { applyDefaults: true });
        const { schema, wrapped, conditions } = advertisedInput(inputSchema);
        originals.set(names[at]!, { name, wrapped });
        offered.push({
          tool: {
            name: names[at]!,
            description: [description, ...conditions].join('\n'),
            inputSchema: schema,
          },
          script: isBuiltIn ? undefined : byName.get(name),
        });
      } catch (thrown) {
        this.warn(`${name} is not offered: ${messageOf(thrown)}`);
      }
    }
    [this.scripts, this.offered, this.originals] = [scripts, offered, originals];
  }

  /** With the manuals that are on disk now. */
  private entries(): { name: string; tool: Tool; manual?: Manual }[] {
    return this.offered.map(({ tool, script }) => ({
      name: tool.name,
      tool,
      manual: script && manualFor(this.workspace.known(script), tool.name),
    }));
  }

  private tools(): Tool[] {
    return this.entries().map(({ tool, manual }) =>
      manual ? { ...tool, description: `${tool.description}\n\n${mentionOf(manual)}` } : tool,
    );
  }
}
