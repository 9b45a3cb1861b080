import { isDeepStrictEqual } from 'node:util';
import { LIMITS } from '../base/limits';
import { realPathOf, realPathToBe } from '../base/real-path';
import { SCHEMA_CONVERTERS, type ScriptGuestApi } from '../protocol/script-guest';
import type { Guest } from '../sandbox/guest';
import type { Policy } from '../sandbox/policy';
import { ProcessPool, type Lease } from '../sandbox/process-pool';
import { WarmPool } from '../sandbox/warm-pool';
import { shippedFile } from '../shipped';
import type { Call, ChildConfig, RunParts, Scope } from './call';
import { HostServices } from './host-services';
import { poolBytes } from './pool-size';
import type { Program } from './program';
import { ScriptChild } from './script-child';
import { type Script, scriptId } from '../model/script';

const SPARE_GUESTS = 2;
/** A spare is for an author's next save. While one child starts after another, it would only double the work. */
const SPARE_AFTER_MS = 50;

interface Spare {
  guest: Guest<ScriptGuestApi>;
  retire(): Promise<void>;
}

const isSingleUse = ({ dryRun, debug }: ChildConfig) => dryRun || debug;

function childKey({ resolved, options }: Call): string {
  return `${options.scope?.id ?? ''}\0${scriptId(resolved.script)}`;
}

/** Starts the children of scripts, keeps them warm, and keeps a guest waiting for the next version of a script. */
export class Children {
  private readonly pool: ProcessPool<ScriptChild>;
  private readonly spares = new WarmPool<Spare>(SPARE_GUESTS, LIMITS.idleMs);
  private readonly converters = realPathOf(shippedFile(SCHEMA_CONVERTERS));
  private spareTimer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: RunParts) {
    this.pool = new ProcessPool(poolBytes(parts.poolMiB), LIMITS.idleMs);
  }

  /** A warm child that still fits, or a new one once there is room. */
  acquire(call: Call, program: Program, config: ChildConfig): Promise<Lease<ScriptChild>> {
    const { signal, caller, skipsQueue } = call.options;
    const fits = (child: ScriptChild) =>
      child.program === program &&
      child.guest.isUsable(program.script.file) &&
      this.parts.launcher.hasCurrentProxy(child.guest) &&
      isDeepStrictEqual(child.config, config);
    return this.pool.acquire({
      key: childKey(call),
      fits: isSingleUse(config) ? undefined : fits,
      start: () => this.start(call, program, config),
      signal,
      skipsQueue: skipsQueue || !!caller || config.debug,
    });
  }

  /** One outside the pool, unless `acquire` asks. */
  async start(call: Call, program: Program, config: ChildConfig): Promise<ScriptChild> {
    clearTimeout(this.spareTimer);
    const { scope } = call.options;
    const folders = scope ?? { foldersOf: ({ file }: Script) => this.parts.store.foldersOf(file) };
    const data = config.dryRun ? undefined : folders.foldersOf(program.script).data;
    const policy = this.policyFor(program, config, data, scope);
    const spare = this.spares.take(
      JSON.stringify(policy),
      ({ guest }) => guest.isUsable() && this.parts.launcher.hasCurrentProxy(guest),
    );
    const guest = spare?.guest ?? (await this.startGuest(policy));
    const callTool = () => Promise.reject(new Error('cleanup() cannot call other tools.'));
    const cleanupServices = () => new HostServices(call, this.parts.store, callTool);
    return new ScriptChild(guest, program, config, data ?? guest.process.spec.tmp, cleanupServices);
  }

  release(call: Call, lease: Lease<ScriptChild>, wasWarm: boolean): void {
    const { config, reusable, guest } = lease.item;
    lease.release(reusable && !isSingleUse(config));
    if (wasWarm || isSingleUse(config) || call.options.scope || !this.parts.keepWarm) return;
    const addSpare = () => void this.addSpare(guest.process.spec.policy).catch(() => undefined);
    clearTimeout(this.spareTimer);
    this.spareTimer = setTimeout(addSpare, SPARE_AFTER_MS).unref();
  }

  /** Ends the warm children of one scope. */
  closeScope({ id }: Pick<Scope, 'id'>): Promise<void> {
    return this.pool.retireWhere((key) => key.startsWith(`${id}\0`));
  }

  async dispose(): Promise<void> {
    clearTimeout(this.spareTimer);
    await Promise.all([this.pool.dispose(), this.spares.dispose()]);
  }

  private startGuest(policy: Policy): Promise<Guest<ScriptGuestApi>> {
    return this.parts.launcher.startGuest<ScriptGuestApi>(shippedFile('guest-script.js'), policy);
  }

  policyFor({ graph, toolbox }: Program, config: ChildConfig, data?: string, scope?: Scope): Policy {
    const { read, write, net, run } = config.grants;
    return {
      cwd: this.parts.root,
      ...scope?.policy,
      read: [...graph.readable, ...read],
      write,
      net,
      run,
      hidden: [this.parts.store.home],
      ownRead: [
        ...(this.converters ? [this.converters] : []),
        ...(toolbox ? [toolbox.folder] : []),
        ...(config.http ? [realPathToBe(shippedFile('lib-interceptors.js'))] : []),
      ],
      ownWrite: [...(data ? [data] : []), ...(scope?.policy?.ownWrite ?? [])],
      memoryMiB: config.memoryMiB,
      debug: config.debug,
    };
  }

  private async addSpare(policy: Policy): Promise<void> {
    // The launcher adds the proxy, so the policy that asks for a spare has none.
    const key = JSON.stringify({ ...policy, proxy: undefined });
    if (this.spares.has(key)) return;
    const guest = await this.startGuest(policy);
    guest.process.setBusy(false);
    this.spares.put(key, { guest, retire: () => guest.dispose() });
  }
}
