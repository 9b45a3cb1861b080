import type { Resolved } from '../catalog/catalog';
import { kindOf } from '../kinds';
import { ToolcribError } from '../base/errors';
import { Lazy } from '../base/lazy';
import { LIMITS } from '../base/limits';
import type { Failure, Outcome } from '../model/outcome';
import { isFailedResult } from '../model/results';
import type { PrepareRequest } from '../protocol/script-guest';
import { encodeValue, PARAMETERS } from '../protocol/json-encoding';
import { Activity } from '../sandbox/activity';
import { Validators } from '../schema/validators';
import type { Script } from '../model/script';
import type { Call, CallOptions, ChildConfig, RunParts, Scope } from './call';
import { Children } from './children';
import { outcomeOf, type OutcomeContext } from './outcome';
import { HostServices, type CallTool } from './host-services';
import type { Program } from './program';
import { Programs } from './programs';
import type { Answer, ScriptChild } from './script-child';
import { ServerCalls } from './servers/server-calls';
import { Servers } from './servers/servers';
import { CallConfig } from './call-config';
import { secretsIn } from '../model/secrets';
import { Semaphore } from '../base/semaphore';
import { isServed } from '../model/server';

/** One script call, from start to end. */
export class Runner {
  readonly settings: CallConfig;
  readonly programs: Programs;
  readonly children: Children;
  readonly servers: Servers;
  private readonly serverCalls: ServerCalls;
  private readonly validators: Validators;
  private readonly preparations = new WeakMap<Program, Lazy<PrepareRequest>>();

  constructor(private readonly parts: RunParts) {
    this.settings = new CallConfig(parts);
    this.children = new Children(parts);
    this.programs = new Programs(parts, this.settings, this.children);
    this.validators = new Validators(parts.store.cacheFolder);
    this.servers = new Servers(parts, this.children);
    this.serverCalls = new ServerCalls(parts, this.settings, this.programs, this.validators, this.servers);
  }

  /** Reads the script's files, installs its packages and asks for its computed metadata. Calls nothing. */
  load(resolved: Resolved, options: CallOptions = {}, how?: { reinstall: boolean }): Promise<Program> {
    const call: Call = { resolved, options, activity: new Activity(options) };
    return resolved.script.server ? this.loadExplained(call, how) : this.programs.load(call, how);
  }

  /** Ends the warm children and the servers of one scope. */
  async closeScope(scope: Pick<Scope, 'id'>): Promise<void> {
    await Promise.all([this.children.closeScope(scope), this.servers.closeScope(scope)]);
  }

  /** The script's files, and with it the packages that `load` would install if the project had none installed. */
  async read(given: Resolved, options: CallOptions = {}): Promise<Program> {
    const resolved = isServed(given.script) ? this.parts.catalog.servers.entryOf(given.script) : given;
    const { script, graph } = await this.programs.read({
      resolved,
      options,
      activity: new Activity(options),
    });
    return { script: { ...script, dependencies: { ...graph.ranges, ...script.dependencies } }, graph };
  }

  /** The script as `load` completes it. A failure is explained and masked as a run's would be. */
  async describe(resolved: Resolved, options: CallOptions): Promise<Script> {
    return (await this.loadExplained({ resolved, options, activity: new Activity(options) })).script;
  }

  /** Never rejects. */
  async run(resolved: Resolved, params: unknown, options: CallOptions = {}): Promise<Outcome> {
    const startedAt = performance.now();
    const call: Call = { resolved, options, activity: new Activity(options, options.masker) };
    const context = this.contextFor(resolved);
    let answer: Answer;
    try {
      answer = await this.answer(call, params, context);
    } catch (thrown) {
      answer = { error: ToolcribError.from(thrown) };
    }
    if (resolved.script.server && ('error' in answer || call.activity.denied.length > 0))
      await this.parts.catalog.listOnce();
    return outcomeOf(answer, call, context, startedAt);
  }

  private async loadExplained(call: Call, how?: { reinstall: boolean }): Promise<Program> {
    const context = this.contextFor(call.resolved);
    try {
      return await (call.resolved.script.server
        ? this.serverCalls.load(call, context, how)
        : this.programs.load(call, how));
    } catch (thrown) {
      if (call.resolved.script.server) await this.parts.catalog.listOnce();
      const { error } = outcomeOf({ error: ToolcribError.from(thrown) }, call, context, 0) as Failure;
      throw ToolcribError.fromInfo(error);
    }
  }

  private contextFor(resolved: Resolved): OutcomeContext {
    const { root, store, catalog } = this.parts;
    const { name, file, server } = resolved.script;
    const target = () =>
      server
        ? catalog.targetOfServer(server.name)
        : resolved.folder === root && this.isOnlyOneNamed(name, file)
          ? name
          : file;
    return { root, home: store.home, target, calleeHints: [] };
  }

  private isOnlyOneNamed(name: string, file: string): boolean {
    const namesakes = this.parts.catalog.current().filter((script) => script.name === name);
    return namesakes.length === 1 && namesakes[0]!.file === file && !name.startsWith('-');
  }

  private async answer(call: Call, params: unknown, context: OutcomeContext): Promise<Answer> {
    if (call.resolved.script.server) return this.serverCalls.answer(call, params, context);
    const { options } = call;
    const bytes = encodeValue(params, PARAMETERS);
    const program = (context.program = await this.programs.load(call));
    // A list of arguments, such as an action's row, has no schema by which a name could opt out.
    if (!options.spread) call.activity.masker.add(secretsIn(params, program.script.inputSchema));
    const { config, timeoutMs } = await this.settings.termsFor(program.script, call);
    context.grants = config.grants;
    this.settings.requireVariables(program.script, config, context.target);

    const acquiring = this.children.acquire(call, program, config);
    const lazyPreparation = this.preparations.get(program) ?? this.startPreparing(program);
    const lease = await acquiring;
    const child = lease.item;
    const wasWarm = child.ready;
    // Most calls ask the host for nothing.
    let services: HostServices | undefined;
    const handlers = () => {
      services ??= new HostServices(call, this.parts.store, this.callToolFor(call, config, context), () =>
        this.settings.variablesFor(program.script, call),
      );
      return { ...services.handlers, ...options.handlers };
    };
    try {
      const preparation = wasWarm ? undefined : await lazyPreparation.get();
      return await child.supervise(call, timeoutMs, handlers, () => {
        const ask = () => child.ask('call', { bytes, spread: options.spread });
        return preparation ? getReady(child, preparation).then((failed) => failed ?? ask()) : ask();
      });
    } finally {
      if (services) await services.dispose();
      this.children.release(call, lease, wasWarm);
    }
  }

  /** While the program's first guest starts. A failure is met again by the call that needs it. */
  private startPreparing(program: Program): Lazy<PrepareRequest> {
    const preparation = new Lazy(() => this.preparationFor(program.script));
    this.preparations.set(program, preparation);
    preparation.get().catch(() => undefined);
    return preparation;
  }

  private async preparationFor({ inputSchema, outputSchema, entry }: Script): Promise<PrepareRequest> {
    return {
      input: inputSchema && (await this.validators.codeFor(inputSchema, { applyDefaults: true })),
      output: outputSchema && (await this.validators.codeFor(outputSchema, { applyDefaults: false })),
      functionName: entry?.name,
      argumentNames: entry?.bindByName ? entry.parameters.map(({ name }) => name) : undefined,
    };
  }

  private callToolFor(
    { resolved, options, activity }: Call,
    { grants, dryRun }: ChildConfig,
    { calleeHints }: OutcomeContext,
  ): CallTool {
    const nested = new Semaphore(LIMITS.childrenPerScript);
    return async (name, params, signal) => {
      const files = [...(options.caller?.files ?? []), resolved.script.file];
      if (files.length > LIMITS.callDepth) {
        throw new ToolcribError('TOO_LARGE', `Tools call each other more than ${LIMITS.callDepth} deep.`, {
          hint: 'Look for two tools that call each other, or one that calls itself.',
        });
      }
      // By name only: a path would let a script run any file on the disk.
      const callee = await this.parts.catalog.resolve(name.startsWith('@tool://') ? name : `@tool://${name}`);
      if (!kindOf(callee.script).forAgents)
        throw new ToolcribError('NOT_FOUND', `${callee.script.name} is not a tool.`);
      const onLog: CallOptions['onLog'] = ({ level, message }) =>
        activity.log(level, `[${callee.script.name}] ${message}`);
      const outcome = await nested.run('', signal, () =>
        this.run(callee, params, {
          signal,
          onLog,
          dryRun,
          scope: options.scope,
          masker: activity.masker,
          caller: { grants, files },
        }),
      );
      const wasRefused = !outcome.ok && outcome.error.code === 'PERMISSION_DENIED';
      for (const denial of outcome.denied ?? []) activity.deny(denial, !wasRefused);
      if (wasRefused) calleeHints.push(outcome.error.hint);
      if (outcome.ok || isFailedResult(outcome.value)) return outcome.value;
      throw ToolcribError.fromInfo({
        ...outcome.error,
        message: `${callee.script.name}: ${outcome.error.message}`,
      });
    };
  }
}

/** Loads the script and runs its `init()`. Gives the answer of the step that failed, if one did. */
async function getReady(child: ScriptChild, preparation: PrepareRequest): Promise<Answer | undefined> {
  if (child.config.debug) await child.guest.peer.call('inspect', {});
  const opened = await child.open();
  const prepared = opened.error ? opened : await child.ask('prepare', preparation);
  child.ready = !prepared.error;
  return prepared.error ? prepared : undefined;
}
