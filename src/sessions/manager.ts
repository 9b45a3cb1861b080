import { ToolcribError } from '../base/errors';
import { LONGEST_TIMER_MS } from '../base/limits';
import type { Observer } from '../model/outcome';
import type { Engine } from '../run/engine';
import { resolveGrants } from '../access/grant-rules';
import { checkVariable } from '../access/variables';
import { Semaphore } from '../base/semaphore';
import type { Mechanism } from '../sandbox/mechanism';
import type { LocalOptions, Needs } from './backend';
import { ControlServer } from './control/server';
import { HEARTBEAT_MS, SessionFolder, sweepSessions } from './folders';
import { SESSION_LIMITS } from './limits';
import type { CreateOptions, LocalSessions } from './local';
import { partsFor, type Parts } from './parts';
import { SessionEnvironment } from './session-environment';
import type { LocalSandbox } from './sandbox';
import { Session } from './session';
import { Tasks } from './tasks';
import { SANDBOX_TYPES, typeNamed } from './types';
import { findWorkspaceTool } from './workspace-tools';

export interface ManagerOptions extends Omit<LocalOptions, 'workspace'> {
  /** An open workspace is borrowed, and not closed. */
  workspace?: string | Engine;
  /** With this, sessions outlive `stop` and a crash, and the next manager that gives the same name has them. */
  keptFor?: string;
}

/** `net` replaces the manager's hosts, for a session that does not exist yet. */
type Request = CreateOptions & { net?: readonly string[] };

/** The sessions of this process. */
export class SessionManager implements LocalSessions {
  private readonly parts: Parts;
  private readonly net: readonly string[];
  private readonly all = new Set<Session>();
  private readonly byKey = new Map<string, Session>();
  private readonly turns = new Semaphore(1);
  private readonly tasks = new Tasks();
  private readonly control = new ControlServer(this);
  private heartbeat: NodeJS.Timeout | undefined;
  private stopping: Promise<void> | undefined;

  constructor(private readonly options: ManagerOptions = {}) {
    for (const name of ['maxSessions', 'idleMs'] as const) {
      const limit = options[name];
      if (limit !== undefined && !(limit >= 1 && limit <= LONGEST_TIMER_MS))
        throw new ToolcribError(
          'INVALID_PARAMS',
          `${name} must be from 1 to ${LONGEST_TIMER_MS}, not ${limit}.`,
        );
    }
    this.parts = partsFor(options.workspace, options.home);
    this.net = this.checkedHosts(options.allow?.net);
  }

  get home(): string {
    return this.parts.store.home;
  }

  /** Those that have a sandbox, oldest first. */
  get sessions(): Session[] {
    return [...this.all].filter(({ sandboxes }) => sandboxes.length > 0);
  }

  async start(): Promise<void> {
    this.checkOpen();
    const touch = () => this.all.forEach(({ setting }) => setting.place.folder.touch());
    this.heartbeat ??= setInterval(touch, HEARTBEAT_MS).unref();
    await Promise.all([this.parts.launcher.choose(), sweepSessions(this.home), this.adopt()]);
  }

  async health(): Promise<boolean> {
    return this.heartbeat !== undefined && !this.stopping;
  }

  /** Takes over the sessions that were kept for this manager and have no owner now. */
  async adopt(): Promise<void> {
    const { keptFor } = this.options;
    if (keptFor === undefined) return;
    for (const left of SessionFolder.allIn(this.home)) {
      const record = left.isOwnerless ? left.read() : undefined;
      if (typeof record !== 'object' || record.keptFor !== keptFor) continue;
      await this.inTurn(record.key, undefined, async () => {
        const { mechanism } = await this.parts.launcher.choose();
        const folder = this.byKey.has(record.key!) ? undefined : left.claim();
        if (!folder) return;
        const session = this.open(record.key, folder, record.net, mechanism);
        const known = record.sandboxes.filter(({ type }) => SANDBOX_TYPES.some(({ name }) => name === type));
        await session.add(known.map(({ type, ...origin }) => session.prepare(typeNamed(type), origin)));
        for (const { processes } of session.sandboxes) processes.noteLoss('its owner was restarted');
      });
    }
  }

  async connect(
    key: string,
    { types, workspaceTools }: Needs,
    request: Request = {},
  ): Promise<LocalSandbox[]> {
    for (const name of workspaceTools) {
      if (await findWorkspaceTool(this.parts, name)) continue;
      throw new ToolcribError('NOT_FOUND', `There is no tool "${name}", built in or in the workspace.`);
    }
    return this.provide(types, { ...request, key });
  }

  async create(type: string, options: CreateOptions = {}): Promise<LocalSandbox> {
    return (await this.provide([type], options)).find((sandbox) => sandbox.type === type)!;
  }

  find(id: string): LocalSandbox | undefined {
    return this.sessionOf(id)?.sandboxes.find((sandbox) => sandbox.id === id);
  }

  sandboxesOf(key: string): LocalSandbox[] {
    return [...(this.byKey.get(key)?.sandboxes ?? [])];
  }

  keys(): string[] {
    return this.sessions.flatMap(({ setting }) => setting.key ?? []);
  }

  async release(key: string): Promise<boolean> {
    if (this.stopping) return false;
    return this.inTurn(key, undefined, () => this.discard(this.byKey.get(key)));
  }

  async releaseSandbox(id: string): Promise<boolean> {
    const session = this.sessionOf(id);
    if (!session || this.stopping) return false;
    return this.inTurn(session.setting.key, undefined, async () => {
      const sandbox = this.find(id);
      if (sandbox) await (session.sandboxes.length > 1 ? session.remove(sandbox) : this.discard(session));
      return sandbox !== undefined;
    });
  }

  async releaseAll(): Promise<void> {
    await Promise.all(
      this.sessions.map((session) =>
        this.inTurn(session.setting.key, undefined, () => this.discard(session)),
      ),
    );
  }

  stop(): Promise<void> {
    return (this.stopping ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    clearInterval(this.heartbeat);
    await this.tasks.cancel();
    await Promise.all(
      [...this.all].map((session) => this.discard(session, this.options.keptFor !== undefined)),
    );
    await this.control.close();
    await this.parts.close();
  }

  private provide(
    names: readonly string[],
    { key, environment, net, ...observer }: Request,
  ): Promise<LocalSandbox[]> {
    return this.inTurn(key, observer.signal, async (signal) => {
      const types = names.map(typeNamed);
      for (const [name, value] of Object.entries(environment ?? {})) checkVariable(name, value);
      const existing = key === undefined ? undefined : this.byKey.get(key);
      const missing = types.filter(({ name }) => !existing?.sandboxes.some(({ type }) => type === name));
      if (missing.length === 0) return [...(existing?.sandboxes ?? [])];

      const { mechanism } = await this.parts.launcher.choose();
      const session = existing ?? this.openNew(key, net ? this.checkedHosts(net) : this.net, mechanism);
      await this.fill(
        session,
        missing.map((type) => session.prepare(type, { environment })),
        { ...observer, signal },
      );
      return [...session.sandboxes];
    });
  }

  /** All of them, or none. */
  private async fill(session: Session, made: LocalSandbox[], observer: Observer): Promise<void> {
    try {
      await Promise.all(made.map((sandbox) => sandbox.start(observer)));
      observer.signal?.throwIfAborted();
      await session.add(made);
    } catch (error) {
      await Promise.all(made.map((sandbox) => sandbox.close()));
      if (session.sandboxes.length === 0) await this.discard(session);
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
    return this.open(key, SessionFolder.create(this.home), net, mechanism);
  }

  private open(
    key: string | undefined,
    folder: SessionFolder,
    net: readonly string[],
    { level, canMount }: Mechanism,
  ): Session {
    const { unconfined, keptFor, idleMs = SESSION_LIMITS.idleMs } = this.options;
    const session = new Session({
      parts: this.parts,
      place: new SessionEnvironment(folder, net, canMount, this.parts),
      mayRunPrograms: level === 'os' || unconfined === true,
      address: this.control.listen(),
      key,
      keptFor,
      idleMs,
    });
    this.all.add(session);
    if (key !== undefined) this.byKey.set(key, session);
    return session;
  }

  private async discard(session: Session | undefined, keepFiles = false): Promise<boolean> {
    if (!session || !this.all.delete(session)) return false;
    const { key, place } = session.setting;
    if (key !== undefined) this.byKey.delete(key);
    await session.close();
    if (keepFiles) place.folder.disown();
    else await place.folder.remove();
    return true;
  }

  /** Changes to one key take turns, and `stop` waits for all of them. */
  private async inTurn<T>(
    key: string | undefined,
    outer: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    this.checkOpen();
    return this.tasks.run(outer, (signal) =>
      key === undefined ? work(signal) : this.turns.run(key, signal, () => work(signal)),
    );
  }

  private sessionOf(id: string): Session | undefined {
    return [...this.all].find(({ sandboxes }) => sandboxes.some((sandbox) => sandbox.id === id));
  }

  private checkedHosts(net: readonly string[] | undefined): readonly string[] {
    return resolveGrants({ net }, { root: this.parts.root, home: this.home }).net;
  }

  private checkOpen(): void {
    if (this.stopping)
      throw new ToolcribError('CANCELLED', 'The service was stopped.', { hint: 'Start it again.' });
  }
}
