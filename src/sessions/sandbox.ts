import { ToolcribError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { nearest } from '../base/nearest';
import { kindOf } from '../kinds';
import { failure, type Denial, type Observer, type Outcome } from '../model/outcome';
import { encodeValue, PARAMETERS } from '../protocol/json-encoding';
import { checkLimits } from '../access/grant-rules';
import { AddedServers } from './added-servers';
import type { Sandbox, ToolCallOptions, ToolInfo } from './backend';
import { FilesOnDisk } from './files/on-disk';
import { checkedBytes, download, namesOf, upload } from './files/transfer';
import { overLimit, sessionOutcomeOf } from './outcome';
import type { Quota } from './quota';
import { withDeadline } from '../run/deadline';
import { McpServer } from './mcp-connection';
import { checkArguments, checkIsObject } from './parameters';
import type { McpResult } from './results';
import type { GuestProgram, GuestRequest } from './sandbox-guest';
import { SandboxProcesses, type ProcessConfig } from './sandbox-processes';
import { Tasks } from './tasks';
import { builtInToolsOf, infoOf, typeOfTool, findBuiltIn } from './types';
import { GENERIC_TOOLS } from './types/base';
import type { ToolContext } from './types/sandbox-type';
import { findWorkspaceTool, type SessionScripts } from './session-scripts';

const GENERIC = 'generic';
/** How long a tool that has timed out may take to deliver its partial output. */
const PARTIAL_OUTPUT_MS = 2000;

/** `stopped`: it has no process just now. The next call starts one, on the same files. */
export type SandboxState = 'running' | 'stopped';

export interface SandboxConfig extends ProcessConfig {
  key?: string;
  createdAt: number;
  sessionScripts: SessionScripts;
  quota: Quota;
  /** Called when a piece of work has ended. */
  onWorkEnd(): void;
}

export function sandboxReleased(id: string): ToolcribError {
  return new ToolcribError('NOT_FOUND', `The sandbox ${id} was released.`, {
    hint: 'Connect the session again.',
  });
}

type Invoke = (context: ToolContext) => Promise<McpResult>;

/** One sandbox on this machine: it finds the tool that a name stands for, and calls it. */
export class LocalSandbox implements Sandbox {
  readonly id: string;
  readonly type: string;
  readonly key: string | undefined;
  readonly createdAt: number;
  readonly processes: SandboxProcesses;
  readonly files: FilesOnDisk;
  private readonly tasks = new Tasks();
  private readonly server: McpServer;
  private readonly added: AddedServers;
  private closed = false;

  constructor(private readonly config: SandboxConfig) {
    ({ id: this.id, key: this.key, createdAt: this.createdAt } = config);
    this.type = config.type.name;
    this.processes = new SandboxProcesses(config);
    this.files = new FilesOnDisk(config.environment.folder.workspace);
    const group = config.type.server?.group ?? GENERIC;
    this.server = new McpServer(group, () => this.processes.serverCommand());
    this.added = new AddedServers([GENERIC, group]);
  }

  get state(): SandboxState {
    return this.processes.current ? 'running' : 'stopped';
  }

  get idle(): boolean {
    return this.tasks.idle;
  }

  async start(observer: Observer = {}): Promise<void> {
    // Without programs, a base sandbox still has the workspace's tools.
    if (!this.config.mayRunPrograms && !this.config.type.server) return;
    await this.use(observer.signal, (signal) => this.processes.ensure({ ...observer, signal }));
  }

  /** Ends its processes and keeps its files. */
  async stop(): Promise<void> {
    await this.tasks.cancel();
    await this.processes.end('it was stopped');
  }

  /** Stops it for good. */
  close(): Promise<void> {
    this.closed = true;
    return this.stop();
  }

  /** `generic` (shell, Python and the workspace's tools), the type's own server, then added servers. */
  async toolsByGroup(): Promise<Map<string, ToolInfo[]>> {
    const { type, sessionScripts } = this.config;
    const scripts = await this.use(undefined, (signal) => sessionScripts.list(signal));
    const groups = new Map([[GENERIC, [...GENERIC_TOOLS.map(infoOf), ...scripts]]]);
    if (type.server) groups.set(type.server.group, type.server.tools.map(infoOf));
    return new Map([...groups, ...this.added.groups()]);
  }

  async listTools(): Promise<ToolInfo[]> {
    const tools = new Map<string, ToolInfo>();
    for (const tool of [...(await this.toolsByGroup()).values()].flat()) {
      if (!tools.has(tool.name)) tools.set(tool.name, tool);
    }
    return [...tools.values()];
  }

  /** Whether `callTool(name)` gives an MCP result, as every tool does but the workspace's. */
  async givesMcpResult(name: string): Promise<boolean> {
    return !(await this.scriptNamed(name).catch(() => undefined));
  }

  async callTool(name: string, args?: unknown, given?: ToolCallOptions | null): Promise<Outcome> {
    const startedAt = performance.now();
    const options = given ?? {};
    try {
      checkLimits(options);
      const call = (signal: AbortSignal) =>
        this.dispatch(String(name), args ?? {}, { ...options, signal }, startedAt);
      const [outcome, passed] = await this.use(options.signal, (signal) =>
        this.config.quota.watch(signal, call),
      );
      return passed ? overLimit(outcome, passed, startedAt) : outcome;
    } catch (error) {
      return failure(error, startedAt);
    }
  }

  upload(path: string, given: Uint8Array | string): Promise<void> {
    return this.use(undefined, async () => {
      const names = namesOf(path);
      const bytes = checkedBytes(names, given);
      await this.processes.ensureFolder();
      const growth = bytes.length - ((await this.files.stat(names))?.size ?? 0);
      await this.config.quota.withRoomFor(growth, () => upload(this.files, names, bytes));
    });
  }

  download(path: string): Promise<Uint8Array> {
    return this.use(undefined, async () => download(this.files, namesOf(path)));
  }

  /** Skips a name that is present unless `overwrite`. Rejects, naming them, if any fail to start; the rest stay. */
  addMcpServers(servers: Readonly<Record<string, unknown>>, overwrite = false): Promise<void> {
    return this.use(undefined, async (signal) =>
      this.added.add(await this.processes.ensure({ signal }), servers, overwrite, signal),
    );
  }

  /** Keeps the session from going idle until `work` is over. The terminal ends with it, or with `outer`. */
  withTerminal(
    size: GuestRequest<'startTerminal'>,
    outer: AbortSignal,
    work: (terminal: GuestProgram) => Promise<void>,
  ): Promise<void> {
    return this.use(outer, async (signal) => {
      const terminal = await (await this.processes.ensure({ signal })).open('startTerminal', size);
      try {
        await withDeadline(Infinity, signal, () => work(terminal));
      } finally {
        terminal.stop();
      }
    });
  }

  private async use<T>(
    signal: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    if (this.closed) throw sandboxReleased(this.id);
    return this.tasks.run(signal, work).finally(() => this.config.onWorkEnd());
  }

  private async scriptNamed(name: string): ReturnType<typeof findWorkspaceTool> {
    return typeOfTool(name) ? undefined : findWorkspaceTool(this.config.environment.engine, name);
  }

  private async dispatch(
    name: string,
    args: unknown,
    options: ToolCallOptions & { signal: AbortSignal },
    startedAt: number,
  ): Promise<Outcome> {
    const script = await this.scriptNamed(name);
    if (script) {
      await this.processes.ensureFolder();
      const outcome = await this.config.sessionScripts.call(script, args, options);
      const notice = this.processes.takeFileNotice();
      return notice ? { ...outcome, notice } : outcome;
    }
    encodeValue(args, PARAMETERS);
    const invoke = this.builtIn(name, args) ?? this.fromAddedServer(name, args);
    if (!invoke) throw this.notFound(name);

    const { environment, type } = this.config;
    const guest = await this.processes.ensure(options);
    const refused = new Set<string>();
    const onDenial = ({ permission, target }: Denial) => {
      const isNoise =
        type.server?.ownTraffic?.test(target) && !JSON.stringify(args).includes(target.split(':')[0]!);
      if (permission === 'net' && !isNoise) refused.add(target);
    };
    let partial: Promise<McpResult | undefined> = Promise.resolve(undefined);
    const setPartialResult: ToolContext['setPartialResult'] = (unfinished) => void (partial = unfinished);
    const call = (signal: AbortSignal) => {
      const server: ToolContext['server'] = async (...request) =>
        (await this.server.in(guest)).call(...request, signal);
      return invoke({
        guest,
        signal,
        onLog: options.onLog,
        server,
        setPartialResult,
        refused,
        net: environment.net,
      });
    };
    // The quota may abort just after the answer, to end what the command left in the background.
    const limited = (deadline: AbortSignal) => call(AbortSignal.any([deadline, options.signal ?? deadline]));
    const answer = await guest
      .supervise(onDenial, () => withDeadline(options.timeoutMs ?? LIMITS.timeoutMs, options.signal, limited))
      .catch((error: unknown) => ToolcribError.from(error));
    const notice = answer instanceof ToolcribError ? undefined : this.processes.takeNotice();
    const unfinished =
      answer instanceof ToolcribError && answer.code === 'TIMEOUT'
        ? await withDeadline(PARTIAL_OUTPUT_MS, options.signal, () => partial).catch(() => undefined)
        : undefined;
    const { level } = guest.process;
    return sessionOutcomeOf(answer, {
      startedAt,
      unfinished,
      notice,
      refused: [...refused],
      environment,
      level,
    });
  }

  private builtIn(name: string, given: unknown): Invoke | undefined {
    const { type, environment } = this.config;
    const tool = findBuiltIn(type, name);
    if (!tool) return undefined;
    const args = checkArguments(name, given, tool.parameters);
    for (const key of Object.keys(args)) {
      if (tool.parameters[key]!.isPath) args[key] = environment.withRealPaths(args[key]);
    }
    return (context) => (tool.call ? tool.call(args, context) : context.server(name, args));
  }

  private fromAddedServer(name: string, args: unknown): Invoke | undefined {
    const server = this.added.serverOf(name);
    if (!server) return undefined;
    checkIsObject(name, args);
    return async ({ guest, signal }) => (await server.in(guest)).call(name, args, signal);
  }

  private notFound(name: string): ToolcribError {
    const owner = typeOfTool(name)?.name;
    const scripts = this.config.environment.engine.catalog?.current() ?? [];
    const known = [...builtInToolsOf(this.config.type), ...scripts.filter((it) => kindOf(it).forAgents)];
    const [asked, names] = [name.slice(0, 200), known.map((tool) => tool.name)];
    const near = nearest(asked, names);
    const advice = near ? `Did you mean ${near}?` : 'List its tools to see their names.';
    const hint = owner ? `Connect a sandbox of the type ${owner}.` : advice;
    return new ToolcribError('NOT_FOUND', `This ${this.type} sandbox has no tool "${asked}".`, { hint });
  }
}
