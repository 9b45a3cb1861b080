// A session's record is a Secret. It outlives the session's Pod, so that ids stay good and a loss can be reported.
import { createHash, randomBytes } from 'node:crypto';
import type { V1Secret } from '@kubernetes/client-node';
import { ToolcribError, tryOr } from '../../../base/errors';
import { fieldsOf } from '../../../base/json';
import type { Cluster } from './cluster';

const VERSION = 1;
export const LABELS = { 'app.kubernetes.io/name': 'toolcrib', 'app.kubernetes.io/component': 'session' };
const SELECTOR = Object.entries(LABELS)
  .map((pair) => pair.join('='))
  .join(',');

export interface SandboxRecord {
  type: string;
  environment: Record<string, string>;
  /** The uid of the Pod that it last ran in. Until it has one, no client knows of it. */
  pod?: string;
}

export interface SessionRecord extends SessionName {
  key?: string;
  /** What its Pod asks of a request. */
  token: string;
  /** Oldest first. */
  sandboxes: SandboxRecord[];
  /** The last Pod that was found ended. `why` completes "…, because". */
  ended?: { pod: string; why: string };
  /** The Secret's, once it is stored. */
  uid?: string;
  resourceVersion?: string;
}

export interface SessionName {
  /** Of the key, so that every gateway arrives at the same Secret. */
  hash: string;
  /** Tells a session from a released one of the same key. */
  nonce: string;
}

const randomHex = (bytes: number): string => randomBytes(bytes).toString('hex');

/** JSON keeps apart the texts that UTF-8 would not. */
export const hashOf = (key: string | undefined): string =>
  key === undefined
    ? randomHex(16)
    : createHash('sha256').update(JSON.stringify(key)).digest('hex').slice(0, 32);

export const secretNameOf = (hash: string): string => `toolcrib-${hash}`;
export const podNameOf = ({ hash, nonce }: SessionName): string => `toolcrib-${hash}-${nonce}`;
export const idOf = ({ hash, nonce }: SessionName, type: string): string => `${type}-${hash}${nonce}`;

export function parseId(id: string): (SessionName & { type: string }) | undefined {
  const [, type, hash, nonce] = /^(\w+)-([\da-f]{32})([\da-f]{12})$/.exec(id) ?? [];
  return type && hash && nonce ? { type, hash, nonce } : undefined;
}

export function sandboxOf(record: SessionRecord | undefined, id: string): SandboxRecord | undefined {
  return record?.sandboxes.find(({ type }) => idOf(record, type) === id);
}

export function newRecord(hash: string, key: string | undefined): SessionRecord {
  return { hash, nonce: randomHex(6), key, token: randomHex(24), sandboxes: [] };
}

function secretOf({ token, uid, resourceVersion, ...data }: SessionRecord): V1Secret {
  return {
    metadata: { name: secretNameOf(data.hash), labels: LABELS, uid, resourceVersion },
    stringData: { token, session: JSON.stringify({ version: VERSION, data }) },
  };
}

function recordOf({ metadata = {}, data: stored = {} }: V1Secret): SessionRecord {
  const text = (name: string): string => Buffer.from(stored[name] ?? '', 'base64').toString();
  const { version, data } = fieldsOf(tryOr((): unknown => JSON.parse(text('session')), undefined));
  const { name, uid, resourceVersion } = metadata;
  if (version === VERSION) return { ...(data as SessionRecord), token: text('token'), uid, resourceVersion };
  const isNewer = Number(version) > VERSION;
  throw new ToolcribError(
    'INVALID_DATA',
    `The Secret ${name} is ${isNewer ? 'from a newer Toolcrib' : 'damaged'}.`,
    {
      hint: isNewer ? 'Update this gateway.' : 'Delete it, which releases its session.',
    },
  );
}

export class Records {
  constructor(private readonly cluster: Cluster) {}

  async read(hash: string, waitMs?: number): Promise<SessionRecord | undefined> {
    const secret = await this.cluster.readSecret(secretNameOf(hash), waitMs);
    return secret && recordOf(secret);
  }

  /** Without those that cannot be read, so that one of them stops no other session. */
  async list(limit?: number): Promise<SessionRecord[]> {
    const secrets = await this.cluster.listSecrets(SELECTOR, limit);
    return secrets.flatMap((secret) => tryOr(() => [recordOf(secret)], []));
  }

  /**
   * Stores what `change` gives, unless that is undefined, and asks again if another gateway wrote first.
   * A record without sandboxes is deleted, with its Pod.
   * @returns whether it stored anything
   */
  async update(
    hash: string,
    change: (
      now: SessionRecord | undefined,
    ) => SessionRecord | undefined | Promise<SessionRecord | undefined>,
  ): Promise<boolean> {
    for (;;) {
      const next = await change(await this.read(hash));
      if (!next) return false;
      if (await this.store(next)) return true;
    }
  }

  private async store(record: SessionRecord): Promise<object | undefined> {
    const { hash, resourceVersion, sandboxes } = record;
    if (!resourceVersion) return this.cluster.createSecret(secretOf(record));
    if (sandboxes.length > 0) return this.cluster.replaceSecret(secretOf(record));
    const deleted = await this.cluster.deleteSecret(secretNameOf(hash), resourceVersion);
    // The Secret owns the Pod, so the cluster deletes it too if this gateway dies here.
    if (deleted) await this.cluster.deletePod(podNameOf(record));
    return deleted;
  }
}
