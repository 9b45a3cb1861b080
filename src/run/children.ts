import { isDeepStrictEqual } from 'node:util';
import { LIMITS } from '../base/limits';
import { realPathOf, realPathToBe } from '../base/real-path';
import { SCHEMA_CONVERTERS, type ScriptGuestApi } from '../protocol/script-guest';
import type { Guest } from '../sandbox/guest';
import type { Policy } from '../sandbox/policy';
import { WarmPool } from '../sandbox/warm-pool';
import { shippedFile } from '../shipped';
import type { Call, ChildConfig, RunParts, Scope } from './call';
import { HostServices } from './host-services';
import type { Program } from './program';
import { ScriptChild } from './script-child';
import { type Script, scriptId } from '../model/script';

const SPARE_GUESTS = 2;

interface Spare {
  guest: Guest<ScriptGuestApi>;
  retire(): Promise<void>;
}

const isSingleUse = ({ dryRun, debug }: ChildConfig) => dryRun || debug;

export function childKey({ resolved, options }: Call): string {
  return `${options.scope?.id ?? ''}\0${scriptId(resolved.script)}`;
}

/** Starts the children of scripts, keeps them warm, and keeps a guest waiting for the next version of a script. */
export class Children {
  private readonly warm = new WarmPool<ScriptChild>(LIMITS.warmChildren, LIMITS.idleMs);
  private readonly spares = new WarmPool<Spare>(SPARE_GUESTS, LIMITS.idleMs);
  private readonly converters = realPathOf(shippedFile(SCHEMA_CONVERTERS));

  constructor(private readonly parts: RunParts) {}

  /** A warm child that still fits, or a new one. */
  async acquire(call: Call, program: Program, config: ChildConfig): Promise<ScriptChild> {
    const fits = (child: ScriptChild) =>
      child.program === program &&
      child.guest.isUsable(program.script.file) &&
      this.parts.launcher.hasCurrentProxy(child.guest) &&
      isDeepStrictEqual(child.config, config);
    return (
      (!isSingleUse(config) && this.warm.take(childKey(call), fits)) || this.start(call, program, config)
    );
  }

  async start(call: Call, program: Program, config: ChildConfig): Promise<ScriptChild> {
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

  release(call: Call, child: ScriptChild, wasWarm: boolean): void {
    const singleUse = isSingleUse(child.config);
    if (child.reusable && !singleUse) this.warm.put(childKey(call), child);
    else this.warm.retire(child);
    if (wasWarm || singleUse || call.options.scope || !this.parts.keepWarm) return;
    // Later, so that starting it does not hold up the result.
    setImmediate(() => void this.addSpare(child.guest.process.spec.policy).catch(() => undefined));
  }

  /** Ends the warm children of one scope. */
  closeScope({ id }: Pick<Scope, 'id'>): Promise<void> {
    return this.warm.retireWhere((key) => key.startsWith(`${id}\0`));
  }

  async dispose(): Promise<void> {
    await Promise.all([this.warm.dispose(), this.spares.dispose()]);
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
