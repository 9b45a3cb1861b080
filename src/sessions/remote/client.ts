import { ToolcribError } from '../../base/errors';
import { isRecord } from '../../base/json';
import type { Observer } from '../../model/outcome';
import { isStringList } from '../../store/formats';
import type { Needs, RemoteOptions, Sandbox, SessionBackend } from '../backend';
import { Tasks } from '../tasks';
import { PREPARATION_MS, RemoteSandbox } from './sandbox';
import { Transport, SEE_ITS_LOG } from './transport';

const HEALTH_TIMEOUT_MS = 5000;
const RELEASES_AT_ONCE = 16;

const isInfo = (data: unknown): data is { version: string } =>
  isRecord(data) && typeof data.version === 'string';
const isBoolean = (data: unknown): data is boolean => typeof data === 'boolean';

/** Sessions on `toolcrib serve` or on an AgentScope manager. */
export class RemoteBackend implements SessionBackend {
  private readonly transport: Transport;
  private readonly tasks = new Tasks();
  /** The ids of the sandboxes that this client made, and so may release at `stop`. */
  private readonly made = new Set<string>();
  private keeps: boolean;

  constructor(options: RemoteOptions) {
    this.keeps = options.keep === true;
    this.transport = new Transport(options);
  }

  /** Sends nothing: a service that is down is for `health` to report. */
  async start(): Promise<void> {}

  /** `GET /health` would not check the token. */
  async health(): Promise<boolean> {
    const probe = this.tasks.run(undefined, (signal) => this.idsOf('health', signal, HEALTH_TIMEOUT_MS));
    return probe.then(() => true).catch(() => false);
  }

  connect(key: string, { types, workspaceTools }: Needs, observer: Observer): Promise<Sandbox[]> {
    return this.tasks.run(observer.signal, async (signal) => {
      const mine: string[] = [];
      try {
        let sandboxes = await this.sandboxesOf(key, [], signal);
        for (const type of types) {
          if (!sandboxes.some((sandbox) => sandbox.type === type)) {
            sandboxes = await this.add(key, type, { known: sandboxes, mine, signal });
          }
        }
        await this.checkTools(sandboxes, workspaceTools, signal);
        return sandboxes;
      } catch (error) {
        await this.releaseQuietly(mine);
        throw error;
      }
    });
  }

  async release(key: string): Promise<boolean> {
    const ids = await this.idsOf(key);
    const released = await Promise.all(ids.map((id) => this.releaseSandbox(id)));
    // False stands both for a sandbox that is gone already and for one that could not be removed.
    const left = released.includes(false) && (await this.idsOf(key)).find((id) => ids.includes(id));
    if (left)
      throw this.transport.fault('release', `it kept ${left}.`, "See the service's own log for the cause.");
    return ids.length > 0;
  }

  async stop(): Promise<void> {
    await this.tasks.cancel();
    if (!this.keeps) await this.releaseQuietly([...this.made]);
  }

  private idsOf(key: string, signal?: AbortSignal, waitMs?: number): Promise<string[]> {
    const body = { session_ctx_id: key };
    return this.transport.ask('get_session_mapping', body, isStringList, { signal, waitMs });
  }

  /** The key's oldest sandbox of each type. */
  private async sandboxesOf(
    key: string,
    known: RemoteSandbox[],
    signal: AbortSignal,
  ): Promise<RemoteSandbox[]> {
    const openIfThere = async (identity: string): Promise<RemoteSandbox | []> => {
      try {
        const { version } = await this.transport.ask('get_info', { identity }, isInfo, { signal });
        return new RemoteSandbox(identity, version, this.transport, this.tasks);
      } catch (error) {
        if ((await this.idsOf(key, signal)).includes(identity)) throw error;
        return [];
      }
    };
    const ids = await this.idsOf(key, signal);
    const opening = ids.map(async (id) => known.find((box) => box.id === id) ?? openIfThere(id));
    const all = (await Promise.all(opening)).flat();
    return all.filter((sandbox) => sandbox === all.find(({ type }) => type === sandbox.type));
  }

  /** Gives the key a sandbox of this type, and returns all of the key's. What it makes goes into `mine`. */
  private async add(
    key: string,
    type: string,
    { known, mine, signal }: { known: RemoteSandbox[]; mine: string[]; signal: AbortSignal },
  ): Promise<RemoteSandbox[]> {
    const body = { sandbox_type: type, meta: { session_ctx_id: key } };
    let cause: string | undefined;
    // Where its pool fails, AgentScope gives null or a sandbox of no key, and `create` may still work.
    for (const route of ['create_from_pool', 'create']) {
      const reply = await this.transport.post(route, body, { signal, waitMs: PREPARATION_MS });
      const { data: id, detail, reused, kept } = reply;
      if (kept) this.keeps = true;
      if ((cause = detail)) break;
      if (id === null) continue;
      if (typeof id !== 'string') throw this.transport.unexpected(route, id);
      if (!reused) {
        mine.push(id);
        this.made.add(id);
      }
      const sandboxes = await this.sandboxesOf(key, known, signal);
      const chosen = sandboxes.find((sandbox) => sandbox.type === type);
      // Also where another client's request came first: then all use that sandbox.
      if (chosen?.id !== id && !reused) await this.releaseSandbox(id);
      if (chosen) return sandboxes;
    }
    const message = `it could not start a ${type} sandbox. ${cause ?? ''}`.trim();
    throw this.transport.fault('create_from_pool', message, SEE_ITS_LOG);
  }

  private async checkTools(
    sandboxes: RemoteSandbox[],
    names: readonly string[],
    signal: AbortSignal,
  ): Promise<void> {
    if (names.length === 0) return;
    const tools = (await Promise.all(sandboxes.map((sandbox) => sandbox.listTools(signal)))).flat();
    const missing = names.find((name) => !tools.some((tool) => tool.name === name));
    if (missing === undefined) return;
    const hint = "A remote session has the tools of the service's workspace, not of yours.";
    throw new ToolcribError('NOT_FOUND', `The service has no tool "${missing}".`, { hint });
  }

  private async releaseSandbox(identity: string): Promise<boolean> {
    const released = await this.transport.ask('release', { identity }, isBoolean);
    this.made.delete(identity);
    return released;
  }

  /** Gives up once a whole batch has failed, so that a silent service can't hold `stop` for long. */
  private async releaseQuietly(ids: string[]): Promise<void> {
    const left = ids.filter((id) => this.made.has(id));
    while (left.length > 0) {
      const batch = await Promise.allSettled(
        left.splice(0, RELEASES_AT_ONCE).map((id) => this.releaseSandbox(id)),
      );
      if (batch.every(({ status }) => status === 'rejected')) return;
    }
  }
}
