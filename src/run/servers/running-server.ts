import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/client';
import { cancelled, messageOf, ToolcribError, type Problem } from '../../base/errors';
import { fieldsOf, isRecord } from '../../base/json';
import { LIMITS } from '../../base/limits';
import type { ListedTool } from '../../formats/server/scripts';
import { LOG_LEVELS, type Denial, type LogLevel } from '../../model/outcome';
import type { ServerGuestApi } from '../../protocol/server-guest';
import { Activity } from '../../sandbox/activity';
import type { Guest } from '../../sandbox/guest';
import type { Call } from '../call';
import { withDeadline } from '../deadline';
import type { Program } from '../program';
import { isProblem, readFailure } from '../reported-failure';
import { guestServices } from '../script-child';
import { NO_TIMEOUT, ServerLink } from './mcp-client';

const SIGN_OF_LIFE_MS = 2000;
const QUOTED_LENGTH = 600;
const INVALID_PARAMS = -32602;
const RESTART_HINT = 'The next call starts it again, without what it had in memory.';
const COMMAND_HINT =
  'A command sees only the system, the source files in its arguments and what it is granted. Allow more with `toolcrib grant`.';

/** A server does not say which call a log line or a denial belongs to, so each call under way hears of it. */
class SharedActivity extends Activity {
  readonly calls = new Set<Activity>();

  override deny(denial: Denial, probe?: boolean): void {
    for (const call of this.calls) call.deny(denial, probe);
  }

  override log(level: LogLevel, message: string): void {
    for (const call of this.calls) call.log(level, message);
  }
}

/** Without stack frames, which the log has. */
function lastWords(stderr: string): string {
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() && !/^\s+at |^Node\.js v/.test(line));
  const text = lines.slice(-5).join('\n');
  // Cut at a line, never inside one: half a secret would not be masked.
  return text.length > QUOTED_LENGTH ? (lines.at(-1) ?? '') : text;
}

/** One process of an MCP server, and its client. Calls may overlap. */
export class RunningServer {
  tools: ListedTool[] = [];
  private readonly name: string;
  private readonly activity = new SharedActivity({});
  private readonly link: ServerLink;
  private readonly ready: Promise<void>;
  /** By the code that the guest has been sent. */
  private readonly validatorIds = new Map<string, number>();
  private client: Client | undefined;
  private failure: Promise<ToolcribError> | undefined;
  private noise: string | undefined;
  private checking: Promise<void> | undefined;
  private isRetired = false;

  /** `begin` starts the server's code in the guest. `onTools` is told each time that it has listed them. */
  constructor(
    readonly guest: Guest<ServerGuestApi>,
    private readonly program: Program,
    debug: Call['options']['debug'],
    begin: () => Promise<void>,
    private readonly onTools: (tools: ListedTool[]) => void,
  ) {
    const { process } = guest;
    this.name = program.script.name;
    const failed = (sent: unknown) => {
      this.failure ??= readFailure(sent, program.graph);
      // Node would wait for the debugger to leave.
      if (debug) void process.kill(new ToolcribError('CRASHED', ''));
    };
    const handlers = { ...guestServices(guest, program.graph, this.activity, debug), failed };
    guest.superviseForLife({ activity: this.activity, handlers: () => handlers });
    const output = process.pipes[1]?.[Symbol.asyncIterator]();
    this.link = new ServerLink(this.name, {
      write: (text) => void process.pipes[0]?.write(text),
      read: async () => (await output?.next().catch(() => undefined))?.value as Buffer | undefined,
      stop: () => void process.kill(),
      whyEnded: () => this.whyEnded(),
      onNoise: (text) => {
        this.noise = text;
        const shown = text.length > LIMITS.logBytes ? 'a very long line' : text;
        this.activity.log('warn', `Not an MCP message, on standard output: ${shown}`);
      },
    });
    this.ready = this.start(!!debug, begin);
    this.ready.catch(() => process.kill());
  }

  /** Waits for a check that is under way, after a call that was given up. */
  async isUsable(): Promise<boolean> {
    await this.checking;
    return !this.link.ended && this.guest.isUsable();
  }

  /** Runs `work` once the server is up. A timeout or cancellation ends the server only if it no longer answers. */
  async during<T>(call: Call, timeoutMs: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { process } = this.guest;
    const { calls } = this.activity;
    const { signal } = call.options;
    call.level = process.level;
    calls.add(call.activity);
    process.setBusy(true);
    try {
      return await withDeadline(timeoutMs, signal, (stop) => this.ready.then(() => work(stop)));
    } catch (thrown) {
      const error = signal?.aborted ? cancelled() : ToolcribError.from(thrown);
      if (error.code !== 'TIMEOUT' && error.code !== 'CANCELLED') throw error;
      if (!this.client && calls.size === 1) await process.kill();
      else if (error.code === 'TIMEOUT' || calls.size === 1) this.checking ??= this.endIfHung();
      throw error.code === 'TIMEOUT' ? this.timedOut(timeoutMs) : error;
    } finally {
      // Denials and logs come over other pipes than the result.
      await nextTurn();
      calls.delete(call.activity);
      if (calls.size === 0) {
        process.setBusy(false);
        if (this.isRetired) await process.kill();
      }
    }
  }

  async listTools(signal?: AbortSignal, client = this.client!): Promise<void> {
    const options = { signal, timeout: NO_TIMEOUT, cacheMode: 'refresh' } as const;
    const { tools } = await client.listTools(undefined, options).catch((error: unknown) => {
      throw this.link.ended ?? this.invalid(`did not list its tools: ${messageOf(error)}`);
    });
    this.tools = [...new Map(tools.map((tool) => [tool.name, tool])).values()];
    this.onTools(this.tools);
  }

  async validate(code: string, bytes: Uint8Array): Promise<Problem[]> {
    const known = this.validatorIds.get(code);
    const id = known ?? this.validatorIds.size;
    this.validatorIds.set(code, id);
    const sent: unknown = await this.guest.peer
      .call('validate', { id, code: known === undefined ? code : undefined, bytes })
      .catch(async (error: unknown) => {
        throw this.guest.process.alive ? error : await this.whyEnded();
      });
    return Array.isArray(sent) ? sent.filter(isProblem).map(({ path, message }) => ({ path, message })) : [];
  }

  async callTool(
    name: string,
    input: Record<string, unknown>,
    { activity }: Call,
    signal: AbortSignal,
  ): Promise<unknown> {
    try {
      return await this.client!.callTool(
        { name, arguments: input },
        {
          signal,
          timeout: NO_TIMEOUT,
          onprogress: ({ progress: step, total, message }) =>
            void activity.handlers.progress({ step, total, message }),
        },
      );
    } catch (error) {
      const code = fieldsOf(error).code === INVALID_PARAMS ? 'INVALID_PARAMS' : 'TOOL_FAILED';
      throw this.link.ended ?? new ToolcribError(code, messageOf(error));
    }
  }

  /** Ends it once the calls under way have finished. */
  async retire(): Promise<void> {
    this.isRetired = true;
    if (this.activity.calls.size === 0) await this.guest.dispose();
  }

  private async start(isDebugged: boolean, begin: () => Promise<void>): Promise<void> {
    try {
      if (isDebugged) await this.guest.peer.call('inspect', {});
      await begin();
      const onChanged = () => void (this.client && this.listTools().catch(() => undefined));
      const listChanged = { tools: { autoRefresh: false, onChanged } };
      const client = await this.link.connect(undefined, { listChanged });
      client.setNotificationHandler('notifications/message', ({ params: { level, data } }) => {
        const known = LOG_LEVELS.find((name) => level.startsWith(name));
        const message = isRecord(data) || Array.isArray(data) ? JSON.stringify(data) : String(data);
        this.activity.log(known ?? (level === 'notice' ? 'info' : 'error'), message);
      });
      await this.listTools(undefined, client);
      this.client = client;
    } catch (error) {
      if (this.link.ended || !this.guest.process.alive) throw this.link.ended ?? (await this.whyEnded());
      throw error instanceof ToolcribError ? error : this.invalid(`does not speak MCP: ${messageOf(error)}`);
    }
  }

  private async endIfHung(): Promise<void> {
    const signal = AbortSignal.timeout(SIGN_OF_LIFE_MS);
    await this.client?.listTools(undefined, { signal, cacheMode: 'refresh' }).catch(() => undefined);
    const message = `The server ${this.name} no longer answered, and was ended.`;
    if (signal.aborted)
      await this.guest.process.kill(new ToolcribError('TIMEOUT', message, { hint: RESTART_HINT }));
    this.checking = undefined;
  }

  private timedOut(timeoutMs: number): ToolcribError {
    const within = `within ${timeoutMs / 1000} s`;
    if (this.client) return new ToolcribError('TIMEOUT', `It did not finish ${within}.`);
    const printed = this.noise && this.noise.length <= QUOTED_LENGTH ? ` It printed: ${this.noise}` : '';
    return new ToolcribError(
      'TIMEOUT',
      `The server ${this.name} did not answer ${within} of its start.${printed}`,
      {
        hint: 'Check that it serves MCP on standard input and output. If it is only slow, allow more time with --timeout SECONDS.',
      },
    );
  }

  private invalid(fault: string): ToolcribError {
    const hint = 'Check that it is an MCP server for standard input and output.';
    return new ToolcribError('INVALID_SCRIPT', `The server ${this.name} ${fault}`, { hint });
  }

  private async whyEnded(): Promise<ToolcribError> {
    const { process } = this.guest;
    // One that has only closed its output is of no more use.
    const mute = setTimeout(
      () => void process.kill(this.invalid('closed its standard output.')),
      SIGN_OF_LIFE_MS,
    );
    const { error, code, signal } = await process.ended;
    clearTimeout(mute);
    if (error.code !== 'CRASHED') return error;
    const failure = await this.failure;
    if (failure && failure.code !== 'TOOL_FAILED') return failure;
    const how = failure ? 'crashed' : signal ? `was ended by ${signal}` : `exited with code ${code}`;
    const cause = failure?.message ?? lastWords(process.stderr || (this.client ? '' : (this.noise ?? '')));
    const startHint = this.program.script.server?.command ? COMMAND_HINT : this.invalid('').hint;
    return new ToolcribError(
      'CRASHED',
      `The server ${this.name} ${how} before it answered. ${cause}`.trim(),
      {
        hint: this.client ? RESTART_HINT : startHint,
        location: failure?.details.location,
      },
    );
  }
}
