import { setTimeout as delay } from 'node:timers/promises';
import { ToolcribError } from '../base/errors';
import { kindOf } from '../kinds';
import { mayAccess } from '../protocol/guest';
import { isRecord } from '../base/json';
import type { ArgumentOf } from '../protocol/rpc';
import type { CompiledModule, ScriptGuestApi } from '../protocol/script-guest';
import { parseValue, RESULT } from '../protocol/json-encoding';
import { Activity } from '../sandbox/activity';
import type { Guest } from '../sandbox/guest';
import type { PooledProcess } from '../sandbox/process-pool';
import type { Call, ChildConfig } from './call';
import { loadRequestFor, type Program } from './program';
import { readFailure } from './reported-failure';

const CLEANUP_TIMEOUT_MS = 2000;
/** A call that ends sooner is quick enough to queue behind. */
const WAITING_AFTER_MS = 10;

/** How one step in a guest ended. It may have both a value and an error. */
export interface Answer {
  value?: unknown;
  error?: ToolcribError;
}

type Step = 'open' | 'describe' | 'prepare' | 'call';

/** What a guest that loads the user's files may ask: for more of them, and once for a debugger. */
export function guestServices(
  { process }: Pick<Guest<unknown>, 'process'>,
  graph: Program['graph'],
  activity: Activity,
  debug: Call['options']['debug'],
): object {
  const isDebugged = process.spec.policy.debug;
  let attach = isDebugged ? debug : undefined;
  return {
    async module({ from, specifier }: Record<string, unknown>) {
      const loaded = await graph.load(from, specifier, (file, scope) => {
        if (mayAccess(process.spec.files, 'read', file)) return;
        activity.deny({ permission: 'read', target: scope });
        throw new ToolcribError('PERMISSION_DENIED', `The sandbox denied importing ${file}`);
      });
      return loaded && isDebugged ? graph.withSourceMap(loaded) : loaded;
    },
    /** Only the first report counts: it is sent before any of the user's code has run. */
    async inspecting({ url }: Record<string, unknown>) {
      const attaching = attach?.(String(url));
      attach = undefined;
      await attaching?.catch((error: unknown) => process.kill(ToolcribError.from(error)));
    },
  };
}

/** A guest that belongs to one version of one script, with one config. */
export class ScriptChild implements PooledProcess {
  /** It has loaded the script and run `init()`. */
  ready = false;
  private spent = false;
  /** The request that it has yet to answer. */
  private underWay: object | undefined;

  constructor(
    readonly guest: Guest<ScriptGuestApi>,
    readonly program: Program,
    readonly config: ChildConfig,
    private readonly dataFolder: string,
    /** What it may still ask of the host while it cleans up. */
    private readonly cleanupServices: () => { handlers: object; dispose(): Promise<void> },
  ) {}

  get reusable(): boolean {
    return this.ready && !this.spent && this.guest.process.alive;
  }

  get bytes(): number {
    return this.guest.process.measuredBytes;
  }

  get started(): Promise<boolean> {
    return this.guest.started;
  }

  /** A guest that computes answers the ping only after the call. */
  async isWaiting(): Promise<boolean> {
    const call = this.ready ? this.underWay : undefined;
    await delay(WAITING_AFTER_MS);
    if (!call || this.underWay !== call) return false;
    const hasAnswered = await this.guest.peer.call('ping', {}).then(
      () => true,
      () => false,
    );
    return hasAnswered && this.underWay === call;
  }

  /** Runs `work` under the call's time limit and signal, with `handlers` open to the guest. */
  supervise<T>(call: Call, timeoutMs: number, handlers: () => object, work: () => Promise<T>): Promise<T> {
    const { activity } = call;
    call.level = this.guest.process.level;
    const services = guestServices(this.guest, this.program.graph, activity, call.options.debug);
    const beforeStop = () => this.guest.peer.notify('abort', {});
    return this.guest.during(
      {
        activity,
        timeoutMs,
        beforeStop,
        handlers: () => ({ ...handlers(), ...call.options.scope?.traffic?.handlers, ...services }),
      },
      work,
    );
  }

  open(): Promise<Answer> {
    const { name, format, kind, aggregate } = this.program.script;
    const { variables, dryRun, http } = this.config;
    const { globals } = kindOf({ kind });
    const request = {
      ...loadRequestFor(this.program),
      name,
      format,
      kind,
      aggregate,
      globals,
      variables,
      dryRun,
      http,
    };
    return this.ask('open', { ...request, entry: this.served(request.entry), dataFolder: this.dataFolder });
  }

  async ask<Name extends Step>(step: Name, request: ArgumentOf<ScriptGuestApi[Name]>): Promise<Answer> {
    this.underWay = request;
    const sent: unknown = await this.guest.peer.call(step, request as never);
    this.underWay = undefined;
    const report = isRecord(sent) ? sent : {};
    this.spent ||= report.spent === true;
    const answer: Answer =
      report.bytes instanceof Uint8Array ? { value: parseValue(report.bytes, RESULT) } : {};
    if (report.failure !== undefined) answer.error = await readFailure(report.failure, this.program.graph);
    return answer;
  }

  async retire(): Promise<void> {
    if (this.reusable) {
      const services = this.cleanupServices();
      const supervision = {
        activity: new Activity({}),
        timeoutMs: CLEANUP_TIMEOUT_MS,
        handlers: () => services.handlers,
      };
      // Nobody is left to tell that cleanup() failed.
      await this.guest.during(supervision, () => this.guest.peer.call('retire', {})).catch(() => undefined);
      await services.dispose();
    }
    await this.guest.dispose();
  }

  private served(module: CompiledModule): CompiledModule {
    return this.config.debug ? this.program.graph.withSourceMap(module) : module;
  }
}
