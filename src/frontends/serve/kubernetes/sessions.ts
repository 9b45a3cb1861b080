import { randomUUID } from 'node:crypto';
import { ToolcribError } from '../../../base/errors';
import { Semaphore } from '../../../base/semaphore';
import type { SandboxState } from '../../../sessions/sandbox';
import type { Creation } from '../sandbox-routes';
import { Cluster, ClusterError } from './cluster';
import type { PodClient } from './pod-client';
import { CLEAR_ROUTE } from './pod-contract';
import type { PodTemplate } from './pod-template';
import { Pods, type Reached } from './pods';
import { hashOf, idOf, newRecord, parseId, Records, sandboxOf, type SessionRecord } from './records';

const ASK_MS = 5000;
const CLEAR_MS = 5 * 60_000;
const RELEASES_AT_ONCE = 8;

export interface PodSessionsOptions {
  namespace: string;
  template: PodTemplate;
  maxSessions?: number;
}

export interface SandboxInfo {
  id: string;
  type: string;
  key: string | undefined;
  state: SandboxState;
}

/** Gives callers that overlap the first one's result. */
function shared<T>(running: Map<string, Promise<T>>, key: string, work: () => Promise<T>): Promise<T> {
  if (!running.has(key))
    running.set(
      key,
      work().finally(() => running.delete(key)),
    );
  return running.get(key)!;
}

const startedIds = (record: SessionRecord | undefined): string[] =>
  record?.sandboxes.filter(({ pod }) => pod).map(({ type }) => idOf(record, type)) ?? [];

/** The sessions of a namespace. All that it knows of them is in the API server. */
export class PodSessions {
  private readonly closing = new AbortController();
  private readonly cluster: Cluster;
  private readonly records: Records;
  private readonly pods: Pods;
  private readonly creating = new Map<string, Promise<{ id: string; isNew: boolean }>>();
  private readonly reaching = new Map<string, Promise<Reached>>();

  constructor(private readonly options: PodSessionsOptions) {
    this.cluster = new Cluster(options.namespace, this.closing.signal);
    this.records = new Records(this.cluster);
    this.pods = new Pods(this.cluster, this.records, options.template, this.closing.signal);
  }

  /** Rejects if the cluster would refuse every session. It makes nothing. */
  async check(): Promise<void> {
    await this.records.list(1);
    const pod = this.options.template.podFor({
      ...newRecord(hashOf(undefined), undefined),
      uid: randomUUID(),
    });
    await this.cluster.createPod(pod, 'All').catch((error: unknown) => {
      // A full namespace needs its gateway, to release sessions.
      if (!(error instanceof ClusterError && error.message.includes('exceeded quota'))) throw error;
    });
  }

  /** A key's existing sandbox of that type, or a new one. */
  async create(creation: Creation): Promise<{ id: string; isNew: boolean }> {
    const hash = hashOf(creation.key);
    const task = `${hash} ${creation.type}`;
    const isFirst = !this.creating.has(task);
    const { id, isNew } = await shared(this.creating, task, () => this.start(hash, creation));
    return { id, isNew: isNew && isFirst };
  }

  /** Starts or replaces the sandbox's Pod, if need be. */
  async reach(id: string): Promise<PodClient> {
    return (await shared(this.reaching, id, () => this.pods.reach(id))).client;
  }

  async idsOf(key: string): Promise<string[]> {
    return startedIds(await this.records.read(hashOf(key)));
  }

  async keys(): Promise<string[]> {
    return (await this.records.list()).flatMap((record) =>
      startedIds(record).length > 0 ? (record.key ?? []) : [],
    );
  }

  async describe(id: string): Promise<SandboxInfo | undefined> {
    const { record, client } = (await this.pods.peek(id)) ?? {};
    const status = await client
      ?.ask('get_status', { identity: id }, AbortSignal.timeout(ASK_MS))
      .catch(() => null);
    const state = status === 'running' ? 'running' : 'stopped';
    return record && { id, type: parseId(id)!.type, key: record.key, state };
  }

  /** Ends its processes, and leaves the Pod with the files. False for an unknown id. */
  async stop(id: string): Promise<boolean> {
    const found = await this.pods.peek(id);
    await found?.client?.ask('stop', { identity: id }, AbortSignal.timeout(CLEAR_MS));
    return found !== undefined;
  }

  /** False for an unknown id. The Pod and the files go with a session's last sandbox. */
  async release(id: string): Promise<boolean> {
    const found = await this.pods.peek(id);
    if (!found) return false;
    let isLast = false;
    const released = await this.records.update(found.record.hash, async (now) => {
      const sandbox = sandboxOf(now, id);
      if (!now || !sandbox) return undefined;
      isLast = now.sandboxes.length === 1;
      // Only a Pod can reach the volume.
      if (isLast && sandbox.pod && this.options.template.keepsFiles)
        await (await this.reach(id)).ask(CLEAR_ROUTE, {}, AbortSignal.timeout(CLEAR_MS));
      return { ...now, sandboxes: now.sandboxes.filter((other) => other !== sandbox) };
    });
    // No call can reach it any more, so a Pod that doesn't answer is no reason to fail.
    if (!isLast)
      await found.client?.ask('release', { identity: id }, AbortSignal.timeout(ASK_MS)).catch(() => null);
    return released;
  }

  async releaseAll(): Promise<void> {
    const slots = new Semaphore(RELEASES_AT_ONCE);
    const releaseSession = async (record: SessionRecord) => {
      for (const { type } of record.sandboxes) await this.release(idOf(record, type));
    };
    await Promise.all(
      (await this.records.list()).map((record) => slots.run('', undefined, () => releaseSession(record))),
    );
  }

  /** Stops waiting for Pods. The sessions stay, for the other gateways and the next. */
  close(): void {
    this.closing.abort();
  }

  private async start(
    hash: string,
    { type, key, environment }: Creation,
  ): Promise<{ id: string; isNew: boolean }> {
    let id = '';
    await this.records.update(hash, async (now) => {
      if (!now) await this.checkRoom();
      const record = now ?? newRecord(hash, key);
      id = idOf(record, type);
      return sandboxOf(record, id)
        ? undefined
        : { ...record, sandboxes: [...record.sandboxes, { type, environment }] };
    });
    try {
      return { id, isNew: (await this.pods.reach(id)).isNew };
    } catch (error) {
      // Released meanwhile, or given up by another gateway, whose reason this one has yet to see.
      if (error instanceof ToolcribError && error.code === 'NOT_FOUND')
        return this.start(hash, { type, key, environment });
      if (!(error instanceof ClusterError && error.isOutage)) await this.forgetIfUnstarted(hash, id);
      throw error;
    }
  }

  private async forgetIfUnstarted(hash: string, id: string): Promise<void> {
    await this.records.update(hash, (now) => {
      const sandbox = sandboxOf(now, id);
      if (!now || !sandbox || sandbox.pod) return undefined;
      return { ...now, sandboxes: now.sandboxes.filter((other) => other !== sandbox) };
    });
  }

  private async checkRoom(): Promise<void> {
    const { maxSessions } = this.options;
    if (maxSessions === undefined || (await this.records.list(maxSessions)).length < maxSessions) return;
    throw new ToolcribError('TOO_LARGE', `This service is full: its limit is ${maxSessions} sessions.`, {
      hint: 'Release a session that is no longer needed, or raise --max-sessions.',
    });
  }
}
