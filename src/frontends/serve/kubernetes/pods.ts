import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod } from '@kubernetes/client-node';
import { ToolcribError } from '../../../base/errors';
import { noSuchSandbox } from '../route';
import { ClusterError, type Cluster } from './cluster';
import { PodClient, PodUnreachable } from './pod-client';
import { ENSURE_ROUTE, type EnsureRequest } from './pod-contract';
import { stateOf, type PodState } from './pod-status';
import type { PodTemplate } from './pod-template';
import { parseId, podNameOf, sandboxOf, type Records, type SessionRecord } from './records';

/** How long a gateway waits in each case. */
const WAIT_MS = {
  /** A whole start, with the pull of its image. */
  start: 5 * 60_000,
  /** No node has room, or the container cannot be made. */
  obstacle: 15_000,
  /** The Pod runs, and its Toolcrib doesn't answer. */
  silence: 60_000,
  /** A deleted Pod stays past its grace period, as it does for good on a dead node. */
  termination: 10_000,
  /** The API server, where the Pod's address is remembered. */
  lookUp: 2000,
};
const [FIRST_POLL_MS, LAST_POLL_MS] = [100, 1000];
const MOST_REMEMBERED = 10_000;

interface Found {
  record: SessionRecord;
  pod?: V1Pod;
}

export interface Reached {
  client: PodClient;
  /** This was the sandbox's first start. */
  isNew: boolean;
}

/** Tells how long one thing has been so. */
class Stopwatch {
  private subject = '';
  private since = 0;

  lap(subject: string): number {
    if (subject !== this.subject) [this.subject, this.since] = [subject, performance.now()];
    return performance.now() - this.since;
  }
}

const cannotStart = (cause: string, hint: string): ToolcribError =>
  new ToolcribError('SANDBOX_UNAVAILABLE', `The session's Pod cannot start: ${cause}.`, { hint });

/** Finds a sandbox's Pod, and makes or replaces it. Any number of gateways may do so at once. */
export class Pods {
  /** Only for an outage of the API server. */
  private readonly lastSeen = new Map<string, Required<Found>>();

  constructor(
    private readonly cluster: Cluster,
    private readonly records: Records,
    private readonly template: PodTemplate,
    private readonly closing: AbortSignal,
  ) {}

  /** Starts nothing. Undefined for an unknown id; without `client` where no Pod runs. */
  async peek(id: string): Promise<{ record: SessionRecord; client?: PodClient } | undefined> {
    const found = await this.find(id);
    const state = found?.pod && stateOf(found.pod);
    const client = state?.is === 'running' ? new PodClient(state.address, found!.record.token) : undefined;
    return found && { record: found.record, client };
  }

  /** The Pod has the sandbox, and has just answered. */
  async reach(id: string): Promise<Reached> {
    const stopwatch = new Stopwatch();
    const deadline = performance.now() + WAIT_MS.start;
    let isStarting = false;
    for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(1.3 * pollMs, LAST_POLL_MS)) {
      const remembered = this.lastSeen.get(id);
      let found: Found | undefined;
      try {
        found = await this.find(id, remembered && WAIT_MS.lookUp);
      } catch (error) {
        if (!remembered || !(error instanceof ClusterError && error.isOutage)) throw error;
        const client = await this.ensureSandbox(id, remembered).catch(() => this.lastSeen.delete(id));
        if (client instanceof PodClient) return { client, isNew: false };
        continue;
      }
      this.lastSeen.delete(id);
      if (!found) throw noSuchSandbox(id);
      const { record, pod } = found;
      const state = pod && stateOf(pod);
      const lastedMs = stopwatch.lap(
        `${pod?.metadata?.uid} ${state?.is} ${state && 'obstacle' in state && !state.obstacle}`,
      );
      if (!pod || !state) {
        await this.cluster.createPod(this.template.podFor(record));
      } else if (state.is === 'running') {
        const reached = await this.tryEnsureSandbox(id, { record, pod }, lastedMs);
        if (reached) return reached;
      } else {
        await this.deleteIfStuck({ record, pod }, state, {
          lastedMs,
          isStarting,
          isLate: performance.now() > deadline,
        });
      }
      isStarting ||= !pod || state?.is === 'pending';
      await sleep(pollMs, undefined, { signal: this.closing });
    }
  }

  private async find(id: string, waitMs?: number): Promise<Found | undefined> {
    const name = parseId(id);
    if (!name) return undefined;
    const [record, pod] = await Promise.all([
      this.records.read(name.hash, waitMs),
      this.cluster.readPod(podNameOf(name), waitMs),
    ]);
    return record && sandboxOf(record, id) && { record, pod };
  }

  /** Deletes a Pod that will never answer, and throws if the next one would do no better. */
  private async deleteIfStuck(
    { record, pod }: Required<Found>,
    state: Exclude<PodState, { is: 'running' }>,
    { lastedMs, isStarting, isLate }: { lastedMs: number; isStarting: boolean; isLate: boolean },
  ): Promise<void> {
    const [name, uid] = [podNameOf(record), pod.metadata!.uid!];
    if (state.is === 'terminating') {
      const graceMs = 1000 * (pod.metadata!.deletionGracePeriodSeconds ?? 0);
      if (lastedMs > graceMs + WAIT_MS.termination) await this.cluster.deletePod(name, uid, 0);
      if (isLate)
        throw cannotStart('the one before it is still being deleted', `Look at the finalizers of ${name}.`);
    } else if (state.is === 'ended') {
      const { why, log } = state;
      const wasUsed = record.sandboxes.some((sandbox) => sandbox.pod === uid);
      if (wasUsed)
        await this.records.update(record.hash, (now) => now && { ...now, ended: { pod: uid, why } });
      await this.cluster.deletePod(name, uid);
      const printed = log ? `, after printing ${JSON.stringify(log.trim().slice(-1000))}` : '';
      if (isStarting && !wasUsed)
        throw cannotStart(
          why.replace('its Pod', 'it') + printed,
          'Check that the image runs this version of `toolcrib`.',
        );
    } else if (state.isPermanent || (state.obstacle && lastedMs > WAIT_MS.obstacle) || isLate) {
      await this.cluster.deletePod(name, uid);
      throw state.obstacle
        ? cannotStart(
            state.obstacle,
            "Check the image, the Pod template and the cluster's free room, and try again.",
          )
        : cannotStart('it stayed pending', `\`kubectl get events -n ${this.cluster.namespace}\` shows why.`);
    }
  }

  private async tryEnsureSandbox(
    id: string,
    found: Required<Found>,
    silentMs: number,
  ): Promise<Reached | undefined> {
    let client: PodClient;
    try {
      client = await this.ensureSandbox(id, found);
    } catch (error) {
      if (!(error instanceof PodUnreachable)) throw error;
      if (silentMs < WAIT_MS.silence) return undefined;
      const message = `The Pod ${podNameOf(found.record)} runs, and the gateway cannot reach it: ${error.message}.`;
      throw new ToolcribError('SANDBOX_UNAVAILABLE', message, {
        hint: 'Check its node, that the gateway runs in the cluster, and that a NetworkPolicy lets it in.',
      });
    }
    const isNew = await this.noteStart(id, found);
    this.lastSeen.set(id, found);
    if (this.lastSeen.size > MOST_REMEMBERED) this.lastSeen.delete(this.lastSeen.keys().next().value!);
    return { client, isNew };
  }

  private async ensureSandbox(id: string, { record, pod }: Required<Found>): Promise<PodClient> {
    const sandbox = sandboxOf(record, id)!;
    const earlier = (sandbox.pod ? [sandbox] : record.sandboxes).find(
      (it) => it.pod && it.pod !== pod.metadata!.uid,
    );
    const request: EnsureRequest = {
      identity: id,
      sandbox_type: sandbox.type,
      environment: sandbox.environment,
      loss: earlier && (earlier.pod === record.ended?.pod ? record.ended?.why : 'its Pod was deleted'),
      files_kept: this.template.keepsFiles,
    };
    const client = new PodClient(pod.status!.podIP!, record.token);
    await client.ask(ENSURE_ROUTE, request, AbortSignal.timeout(WAIT_MS.silence));
    return client;
  }

  /** Gives true to the one gateway that records a sandbox's first Pod. */
  private async noteStart(id: string, { record, pod }: Required<Found>): Promise<boolean> {
    const { uid } = pod.metadata!;
    if (sandboxOf(record, id)!.pod === uid) return false;
    let isNew = false;
    await this.records.update(record.hash, (now) => {
      const sandbox = sandboxOf(now, id);
      if (!sandbox) throw noSuchSandbox(id);
      isNew = sandbox.pod === undefined;
      if (sandbox.pod === uid) return undefined;
      sandbox.pod = uid;
      return now;
    });
    return isNew;
  }
}
