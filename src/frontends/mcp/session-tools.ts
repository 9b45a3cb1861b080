import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { messageOf, ToolcribError } from '../../base/errors';
import type { LogEntry, Outcome } from '../../model/outcome';
import { Semaphore } from '../../base/semaphore';
import { Validators } from '../../schema/validators';
import type { Script } from '../../model/script';
import type { AgentSession } from '../../sessions/agent';
import { hasFailed, isMcpResult, type McpContent } from '../../sessions/results';
import type { Workspace } from '../../workspace';
import { fitOutput } from './fit-output';
import { loggedAnswer } from './logged-answer';
import { manualFor, mentionOf } from './manuals';
import { uniqueNames } from './names';
import { denialLines, resultOf, text } from './results';
import type { NamedTool, Selection } from './selection';
import { advertisedInput, type AdvertisedInput } from '../../schema/agents/advertised';
import { ToolProvider, type Caller, type ToolEntry } from './tool-provider';

interface Offered {
  /** The session's name for it. */
  name: string;
  input: AdvertisedInput;
  tool: Tool;
  /** Absent for a built-in tool. */
  script?: Script;
}

/** MCP's text blocks have no label, and a model must still tell output from errors and the exit code. */
function labelled({ description, ...block }: McpContent): McpContent[] {
  if (description === undefined || description === 'stdout') return [block];
  return block.text ? [{ ...block, text: `${description}: ${block.text}` }] : [];
}

function withNotices(result: CallToolResult, notices: (string | undefined)[]): CallToolResult {
  const blocks = notices.flatMap((notice) => (notice ? [text(`notice: ${notice}`)] : []));
  return { ...result, content: [...result.content, ...blocks] };
}

function builtInResultOf(outcome: Outcome): CallToolResult {
  if (!isMcpResult(outcome.value)) return resultOf(outcome);
  // The error's message is already the text of that result, unless it has what was printed before a timeout.
  if (!outcome.ok && outcome.error.code !== 'TIMEOUT') {
    const { message } = outcome.error;
    const notices = outcome.value.content.filter(({ description }) => description === 'notice');
    const untold = notices
      .map(({ text = '' }) => text)
      .filter((it) => !it.includes(message) && !message.includes(it));
    return withNotices(resultOf({ ...outcome, value: undefined }), untold);
  }
  const content = fitOutput(outcome.value.content).flatMap(labelled) as CallToolResult['content'];
  return {
    content: [...content, ...denialLines(outcome.denied).map(text)],
    isError: !outcome.ok || hasFailed(outcome.value),
  };
}

/** Offers one session's shell, files and browser, and the workspace's tools inside it. */
export class SessionTools extends ToolProvider {
  private readonly validators: Validators;
  private readonly mutex = new Semaphore(1);
  /** What `offered` was made from. */
  private scripts: Script[] | undefined;
  private offered: Offered[] = [];
  private disposed = false;

  constructor(
    private readonly session: AgentSession,
    private readonly workspace: Workspace,
    private readonly calls: {
      net: string[];
      timeoutMs?: number;
      only?: Selection;
      onLog(entry: LogEntry): void;
    },
  ) {
    super(workspace.root);
    this.validators = new Validators(workspace.store.cacheFolder);
  }

  async callTool(
    advertised: string,
    args: Record<string, unknown>,
    { client, ...observer }: Caller,
  ): Promise<CallToolResult> {
    const find = () => this.offered.find(({ tool }) => tool.name === advertised);
    if (!find()) await this.search();
    const { only, net: _net, ...calls } = this.calls;
    const { name = advertised, input, script } = find() ?? {};
    if (only && !input) {
      const hint = 'List the tools again: they follow the files.';
      const error = new ToolcribError('NOT_FOUND', `There is no tool named "${advertised}".`, { hint });
      return this.refuse(advertised, args, { client, ...observer }, error);
    }
    const params = input ? input.paramsOf(args) : args;
    const onLog = (entry: LogEntry) => {
      calls.onLog(entry);
      observer.onLog?.(entry);
    };
    const { result } = await loggedAnswer(
      this.workspace.calls,
      {
        origin: { source: 'mcp', client },
        target: script ?? name,
        params,
        run: (tracked) => this.session.callTool(name, params, tracked),
        resultOf: (ran) =>
          this.session.isBuiltIn(name)
            ? builtInResultOf(ran)
            : withNotices(resultOf(ran, script), [ran.notice]),
      },
      { ...calls, ...observer, onLog },
    );
    return result;
  }

  refuse(
    advertised: string,
    args: Record<string, unknown>,
    { client }: Caller,
    error: Error,
  ): Promise<never> {
    const { script, input } = this.offered.find(({ tool }) => tool.name === advertised) ?? {};
    const params = input ? input.paramsOf(args) : args;
    return this.workspace.calls.refused({
      origin: { source: 'mcp', client },
      target: script ?? advertised,
      params,
    })(error);
  }

  dispose(): void {
    this.disposed = true;
    this.watcher.dispose();
  }

  protected warn(message: string): void {
    if (!this.disposed) this.calls.onLog({ level: 'warn', message });
  }

  /** Asks the session only where its tools may differ: that counts as use, and would keep it from going idle. */
  protected search(recompute = false, changed?: string[]): Promise<void> {
    return this.mutex.run('', undefined, async () => {
      const startedAt = performance.now();
      let tookMs = 0;
      try {
        const { catalog } = this.workspace;
        const scripts = await (changed ? catalog.listAfter(changed) : catalog.list());
        tookMs = performance.now() - startedAt;
        const isSame =
          scripts.length === this.scripts?.length &&
          scripts.every((script, at) => script === this.scripts![at]);
        const mayDiffer = !isSame || (recompute && scripts.some(({ computed }) => computed.length > 0));
        const before = new Set(this.offered.map(({ script }) => script));
        if (mayDiffer) await this.read(scripts);
        this.announceChanges(this.offered.some(({ script }) => !before.has(script)));
      } finally {
        this.watcher.follow(this.scripts?.map(({ file }) => file) ?? [], changed ? undefined : tookMs);
      }
    });
  }

  private async read(scripts: Script[]): Promise<void> {
    const infos = await this.session.listTools();
    const names = uniqueNames(
      infos.map(({ name }) => ({ name, file: name })),
      '',
    );
    const byName = new Map(scripts.map((script) => [script.name, script]));
    const offered: Offered[] = [];
    for (const [at, { name, description, inputSchema }] of infos.entries()) {
      try {
        const isBuiltIn = this.session.isBuiltIn(name);
        const script = isBuiltIn ? undefined : byName.get(name);
        if (this.calls.only?.has([name, names[at]!], script?.file) === false) continue;
        if (!isBuiltIn) await this.validators.codeFor(inputSchema, { applyDefaults: true });
        const input = advertisedInput(inputSchema);
        const { title, annotations } = script ? this.workspace.known(script) : ({} as Partial<Script>);
        // In a session, a script may write to the session's files and reach the session's hosts.
        const tool = {
          name: names[at]!,
          title,
          description: [description, ...input.conditions].join('\n'),
          inputSchema: input.schema,
          annotations: script && {
            readOnlyHint: false,
            openWorldHint: this.calls.net.length > 0,
            ...annotations,
          },
        };
        offered.push({ name, input, tool, script });
      } catch (thrown) {
        this.warn(`${name} is not offered: ${messageOf(thrown)}`);
      }
    }
    [this.scripts, this.offered] = [scripts, offered];
    const served = offered.map(({ name, tool, script }): NamedTool => [[name, tool.name], script?.file]);
    for (const warning of this.calls.only?.warningsFor?.(served) ?? []) this.warn(warning);
  }

  /** With the manuals that are on disk now. */
  protected entries(): ToolEntry[] {
    return this.offered.map(({ tool, script }) => {
      const manual = script && manualFor(this.workspace.known(script), tool.name);
      const description = manual ? `${tool.description}\n\n${mentionOf(manual)}` : tool.description;
      return { name: tool.name, manual, tool: { ...tool, description } };
    });
  }
}
