import { ToolcribError } from '../base/errors';
import { LONGEST_TIMER_MS } from '../base/limits';
import type { Observer } from '../model/outcome';
import { resolveGrants } from '../access/grant-rules';
import { checkVariable } from '../access/variables';
import { Semaphore } from '../base/semaphore';
import type { Mechanism } from '../sandbox/mechanism';
import type { Needs, SessionBackend, SessionOptions } from './backend';
import { ControlServer } from './control/server';
import { HEARTBEAT_MS, SessionFolder, sweepSessions } from './folders';
import { idsOf, keyOf } from './key';
import { SESSION_LIMITS } from './limits';
import { SessionEnvironment, type SessionEngine } from './session-environment';
import type { LocalSandbox } from './sandbox';
import { Session } from './session';
import { Tasks } from './tasks';
import { typeNamed, findType } from './types';
import { findWorkspaceTool } from './session-scripts';

export interface ManagerOptions extends SessionOptions {
  /** With this, sessions outlive `stop` and a crash, and the next manager that gives the same name has them. */
  keptFor?: string;
  /** For a process that has one session: its working folder, which a release leaves alone. */
  outerWorkspace?: string;
  onStopped?(): Promise<void>;
}

interface CreateOptions extends Observer {
  /** Without one, the sandbox has a folder to itself and `keys` does not list it. */
  key?: string;
  /** For a new sandbox whose id was chosen elsewhere. */
  id?: string;
  /** More variables for the programs inside. */
  environment?: Readonly<Record<string, string>>;
  /** Replaces the manager's hosts, for a session that does not exist yet. */
  net?: readonly string[];
}

/** The sessions of this process, by key and by sandbox id. */
export class SessionManager implements SessionBackend {
  private readonly net: readonly string[];
  private readonly keptFor: string | undefined;
  /** The keys whose files a killed process left and `start` removed. */
  private readonly lostKeys = new Set<string>();
  private readonly all = new Set<Session>();
  private readonly byKey = new Map<string, Session>();
  private readonly keyLocks = new Semaphore(1);
  private readonly tasks = new Tasks();
  private readonly control = new ControlServer(this);
  private heartbeat: NodeJS.Timeout | undefined;
  private stopping: Promise<void> | undefined;

  constructor(
    private readonly engine: SessionEngine,
    private readonly options: ManagerOptions = {},
  ) {
    for (const name of ['maxSessions', 'idleMs', 'diskMiB', 'maxProcesses'] as const) {
      const limit = options[name];
      if (limit === undefined || (limit >= 1 && limit <= LONGEST_TIMER_MS)) continue;
      throw new ToolcribError(
        'INVALID_PARAMS',
        `${name} must be from 1 to ${LONGEST_TIMER_MS}, not ${limit}.`,
      );
    }
    if (options.maxProcesses !== undefined && process.platform !== 'linux')
      throw new ToolcribError('INVALID_PARAMS', 'maxProcesses works only on Linux.', {
        hint: 'Leave it out.',
      });
    this.net = this.checkedHosts(options.allow?.net);
    this.keptFor = options.keptFor ?? (options.keep ? `the service of ${engine.root}` : undefined);
  }

  /** Whether its sessions outlive `stop`. */
  get keeps(): boolean {
    return this.keptFor !== undefined;
  }

  get home(): string {
    return this.engine.store.home;
  }

  /** Those that have a sandbox, oldest first. */
  get sessions(): Session[] {
    return [...this.all].filter(({ sandboxes }) => sandboxes.length > 0);
  }

  async start(): Promise<void> {
    this.checkOpen();
    const touch = () => this.all.forEach(({ config }) => config.environment.folder.touch());
    this.heartbeat ??= setInterval(touch, HEARTBEAT_MS).unref();
    const [, swept] = await Promise.all([
      this.engine.launcher.choose(),
      sweepSessions(this.home),
      this.adopt(),
    ]);
    for (const key of swept) this.lostKeys.add(key);
  }

  async health(): Promise<boolean> {
    return this.heartbeat !== undefined && !this.stopping;
  }

  /** Takes over the sessions that an earlier manager with the same `keptFor` left behind. */
  async adopt(): Promise<void> {
    const { keptFor } = this;
    if (keptFor === undefined) return;
    for (const orphan of SessionFolder.allIn(this.home)) {
      const record = orphan.isOrphaned ? orphan.read() : undefined;
      if (typeof record !== 'object' || record.keptFor !== keptFor) continue;
      await this.withKeyLock(record.key, undefined, async () => {
        const { mechanism } = await this.engine.launcher.choose();
        // A service's clients find a session only by its own key. The editor lists them all, so it can rename one.
        const key = this.options.keep ? record.key : this.unusedKeyLike(record.key!);
        const folder = this.byKey.has(key!) ? undefined : orphan.claim();
        if (!folder) return;
        // A service's network is what it is started with now, not what it once was.
        const session = this.open(key, folder, this.options.keep ? this.net : record.net, mechanism);
        const known = record.sandboxes.filter(({ type }) => findType(type));
        await session.add(
          known.map(({ type, id, createdAt }) => session.prepare(typeNamed(type), { id, createdAt })),
        );
        for (const { processes } of session.sandboxes) processes.noteLoss('its owner was restarted');
      });
    }
  }

  /** The service before this one may have stopped after this one started. */
  async adoptIfUnknown(key: string | undefined): Promise<void> {
    if (this.options.keep && key !== undefined && !this.byKey.has(key)) await this.adopt();
  }

  async connect(
    key: string,
    { types, workspaceTools }: Needs,
    request: CreateOptions = {},
  ): Promise<LocalSandbox[]> {
    for (const name of workspaceTools) {
      if (await findWorkspaceTool(this.engine, name)) continue;
      throw new ToolcribError('NOT_FOUND', `There is no tool "${name}", built in or in the workspace.`);
    }
    return this.ensureSandboxes(types, { ...request, key });
  }

  /** A key's existing sandbox of that type, or a new one. NOT_FOUND for an unknown type, TOO_LARGE when full. */
  async create(type: string, options: CreateOptions = {}): Promise<LocalSandbox> {
    return (await this.ensureSandboxes([type], options)).find((sandbox) => sandbox.type === type)!;
  }

  find(id: string): LocalSandbox | undefined {
    return this.sessionOf(id)?.sandboxes.find((sandbox) => sandbox.id === id);
  }

  sandboxesOf(key: string): LocalSandbox[] {
    return [...(this.byKey.get(key)?.sandboxes ?? [])];
  }

  keys(): string[] {
    return this.sessions.flatMap(({ config }) => config.key ?? []);
  }

  async release(key: string): Promise<boolean> {
    if (this.stopping) return false;
    await this.adoptIfUnknown(key);
    return this.withKeyLock(key, undefined, () => {
      if (!this.byKey.has(key)) this.refuseIfHeldElsewhere(key);
      return this.discard(this.byKey.get(key));
    });
  }

  /** False for an unknown id. A session's files go with its last sandbox. */
  async releaseSandbox(id: string): Promise<boolean> {
    const session = this.sessionOf(id);
    if (!session || this.stopping) return false;
    return this.withKeyLock(session.config.key, undefined, async () => {
      const sandbox = this.find(id);
      if (sandbox) await (session.sandboxes.length > 1 ? session.remove(sandbox) : this.discard(session));
      return sandbox !== undefined;
    });
  }

  async releaseAll(): Promise<void> {
    const release = (session: Session) =>
      this.withKeyLock(session.config.key, undefined, () => this.discard(session));
    await Promise.all(this.sessions.map(release));
  }

  stop(): Promise<void> {
    return (this.stopping ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    clearInterval(this.heartbeat);
    await this.tasks.cancel();
    await Promise.all([...this.all].map((session) => this.discard(session, this.keeps)));
    await this.control.close();
    await this.options.onStopped?.();
  }

  private unusedKeyLike(wanted: string): string {
    const { sessionId, userId } = idsOf(wanted);
    let key = wanted;
    for (let number = 2; this.byKey.has(key); number++)
      key = keyOf({ sessionId: `${sessionId} (${number})`, userId });
    return key;
  }

  /** Two kept sessions of one key would hide each other's files. `own` is this manager's session of that key. */
  private refuseIfHeldElsewhere(key: string | undefined, own?: Session): void {
    if (!this.options.keep || key === undefined) return;
    const held = SessionFolder.allIn(this.home).find((folder) => {
      const record = folder.path === own?.config.environment.folder.path ? undefined : folder.read();
      return typeof record === 'object' && record.keptFor === this.keptFor && record.key === key;
    });
    if (!held) return;
    const message = `Another service with keep has this session, in ${held.path}.`;
    throw new ToolcribError('SANDBOX_UNAVAILABLE', message, {
      hint: 'Use that service, or stop it and try again.',
    });
  }

  private async ensureSandboxes(
    names: readonly string[],
    { key, id, environment, net, ...observer }: CreateOptions,
  ): Promise<LocalSandbox[]> {
    if (this.options.keep) await this.adoptIfUnknown(key);
    return this.withKeyLock(key, observer.signal, async (signal) => {
      const types = names.map(typeNamed);
      for (const [name, value] of Object.entries(environment ?? {})) checkVariable(name, value);
      const existing = key === undefined ? undefined : this.byKey.get(key);
      const missing = types.filter(({ name }) => !existing?.sandboxes.some(({ type }) => type === name));
      if (missing.length === 0) return [...(existing?.sandboxes ?? [])];

      const { mechanism } = await this.engine.launcher.choose();
      const session = existing ?? this.openNew(key, net ? this.checkedHosts(net) : this.net, mechanism);
      const made = missing.map((type) =>
        session.prepare(type, { variables: environment, ...(id && { id }) }),
      );
      await this.startAll(session, made, { ...observer, signal });
      if (key !== undefined && this.lostKeys.delete(key))
        for (const { processes } of made) processes.noteFileLoss('the service that ran it was killed');
      return [...session.sandboxes];
    });
  }

  /** All of them, or none. */
  private async startAll(session: Session, made: LocalSandbox[], observer: Observer): Promise<void> {
    const isNew = session.sandboxes.length === 0;
    try {
      await Promise.all(made.map((sandbox) => sandbox.start(observer)));
      observer.signal?.throwIfAborted();
      await session.add(made);
      // After its record is written, so that two services that make it at once cannot both miss the other.
      if (isNew) this.refuseIfHeldElsewhere(session.config.key, session);
    } catch (error) {
      await Promise.all(made.map((sandbox) => sandbox.close()));
      if (isNew) await this.discard(session);
      throw ToolcribError.from(error);
    }
  }

  private openNew(key: string | undefined, net: readonly string[], mechanism: Mechanism): Session {
    const { maxSessions = SESSION_LIMITS.sessions } = this.options;
    if (this.all.size >= maxSessions) {
      throw new ToolcribError('TOO_LARGE', `This service is full: its limit is ${maxSessions} sessions.`, {
        hint: 'Release a session that is no longer needed, or raise maxSessions.',
      });
    }
    return this.open(key, SessionFolder.create(this.home, this.options.outerWorkspace), net, mechanism);
  }

  private open(
    key: string | undefined,
    folder: SessionFolder,
    net: readonly string[],
    { level, canMount }: Mechanism,
  ): Session {
    const { unconfined, diskMiB, maxProcesses, idleMs = SESSION_LIMITS.idleMs } = this.options;
    const session = new Session({
      environment: new SessionEnvironment(folder, net, canMount, this.engine),
      mayRunPrograms: level === 'os' || unconfined === true,
      address: this.control.listen(),
      key,
      keptFor: this.keptFor,
      idleMs,
      limits: { diskMiB, maxProcesses },
    });
    this.all.add(session);
    if (key !== undefined) this.byKey.set(key, session);
    return session;
  }

  private async discard(session: Session | undefined, keepFiles = false): Promise<boolean> {
    if (!session || !this.all.delete(session)) return false;
    const { key, environment } = session.config;
    if (key !== undefined) this.byKey.delete(key);
    await session.close();
    if (keepFiles) environment.folder.disown();
    else await environment.folder.remove();
    return true;
  }

  /** Changes to one key run one at a time, and `stop` waits for all of them. */
  private async withKeyLock<T>(
    key: string | undefined,
    outer: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    this.checkOpen();
    return this.tasks.run(outer, (signal) =>
      key === undefined ? work(signal) : this.keyLocks.run(key, signal, () => work(signal)),
    );
  }

  private sessionOf(id: string): Session | undefined {
    return [...this.all].find(({ sandboxes }) => sandboxes.some((sandbox) => sandbox.id === id));
  }

  private checkedHosts(net: readonly string[] | undefined): readonly string[] {
    return resolveGrants({ net }, { root: this.engine.root, home: this.home }).net;
  }

  private checkOpen(): void {
    if (this.stopping)
      throw new ToolcribError('CANCELLED', 'The service was stopped.', { hint: 'Start it again.' });
  }
}
