import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ToolcribError } from '../base/errors';
import type { FrameLimits } from '../protocol/frames';
import { DEBUG_ARGUMENT, FROM_GUEST_FD, type FileRules } from '../protocol/guest';
import { realPathOf } from '../base/real-path';
import type { ProxySource } from '../model/proxy';
import { ConfinedProcess } from './confined-process';
import { Guest } from './guest';
import { chooseMechanism, likelyMechanism, type MechanismChoice } from './level';
import type { Mechanism } from './mechanism';
import { nodeFlagsFor } from './node-flags';
import { isBrokered, type Policy } from './policy';
import { PROBE_TIMEOUT_MS } from './probe';
import { programPaths } from './system-paths';
import { makeTempFolder, socketIn, sweepTempFolders } from './temp-folders';
import { SandboxSpec } from './spec';

const HARMLESS_DEVICES =
  process.platform === 'win32'
    ? [path.resolve(os.devNull)]
    : ['/dev/null', '/dev/zero', '/dev/urandom', '/dev/random'];

/** Starts every guest, and owns it until it ends. */
export class Launcher {
  private readonly running = new Set<ConfinedProcess>();
  private choice: Promise<MechanismChoice> | undefined;
  private sweeping: Promise<void> | undefined;
  private disposed = false;

  constructor(
    private readonly home: string,
    private readonly proxyOf?: ProxySource,
  ) {}

  /** The mechanism in use, probed once. */
  choose(): Promise<MechanismChoice> {
    return (this.choice ??= chooseMechanism(this.home));
  }

  /** Starts the guest bundle `entry`. It takes calls at once, and answers them when it is up. */
  async startGuest<Api>(entry: string, policy: Policy, frameLimits?: FrameLimits): Promise<Guest<Api>> {
    const proxy = this.proxyFor(policy);
    const start = (mechanism: Mechanism) =>
      this.startGuestUnder<Api>(mechanism, entry, { ...policy, proxy }, frameLimits);
    // A first guest that starts shows that a proved mechanism still works. Otherwise it starts beside the probe,
    // and gets no work before the verdict.
    const likely = this.choice ? undefined : likelyMechanism(this.home);
    if (likely) {
      const { mechanism, isProved } = likely;
      const guest = await start(mechanism);
      const verdict = isProved ? undefined : this.choose().catch(() => undefined);
      const timer = setTimeout(() => void guest.dispose(), PROBE_TIMEOUT_MS);
      const isUp = await guest.started;
      clearTimeout(timer);
      if (isUp && (isProved || (await verdict)?.mechanism.level === 'os')) {
        this.choice ??= Promise.resolve({ mechanism });
        return guest;
      }
      await guest.dispose();
      this.checkOpen();
    }
    return start((await this.choose()).mechanism);
  }

  /** False once the user has changed the proxy that its connections go through. */
  hasCurrentProxy({ process: { spec } }: Pick<Guest<unknown>, 'process'>): boolean {
    return isDeepStrictEqual(spec.policy.proxy, this.proxyFor(spec.policy));
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await Promise.all([
      this.sweeping,
      this.choice?.catch(() => undefined),
      ...[...this.running].map((child) => child.kill()),
    ]);
  }

  private async startGuestUnder<Api>(
    mechanism: Mechanism,
    entry: string,
    policy: Policy,
    frameLimits: FrameLimits | undefined,
  ): Promise<Guest<Api>> {
    const network = isBrokered(policy) ? await import('./network/broker') : undefined;
    const { level } = mechanism;
    const bundle = realPathOf(entry) ?? entry;
    this.checkOpen();
    const spec = new SandboxSpec(policy, makeTempFolder(), [bundle]);
    const files = rulesSeenInside(spec, mechanism);
    const command = [
      process.execPath,
      ...nodeFlagsFor(level, policy, files, Object.keys(spec.aliases)),
      bundle,
      ...(policy.debug ? [DEBUG_ARGUMENT] : []),
    ];
    const child = this.own(new ConfinedProcess(mechanism, spec, command, FROM_GUEST_FD - 2));
    const broker =
      network && new network.Broker(socketIn(spec.tmp, '.net'), policy.net ?? [], undefined, policy.proxy);
    const { net = [], run = false } = policy;
    const confinement = { level, files, aliases: spec.aliases, net, broker: broker?.socketPath, run };
    const guest = new Guest<Api>(child, confinement, frameLimits);
    if (broker) broker.onDenied = (target) => guest.noteDenial({ permission: 'net', target });
    void child.ended.then(() => broker?.dispose());
    return guest;
  }

  private proxyFor({ net }: Policy): Policy['proxy'] {
    return net?.length ? this.proxyOf?.() : undefined;
  }

  private checkOpen(): void {
    if (this.disposed) throw new ToolcribError('CANCELLED', 'The sandbox was closed.');
  }

  private own(child: ConfinedProcess): ConfinedProcess {
    this.running.add(child);
    this.sweeping ??= sweepTempFolders();
    void child.ended.then(() => this.running.delete(child));
    return child;
  }
}

/** The rules for a guest's own file calls. One that may start programs may look for them too. */
function rulesSeenInside({ files, policy }: SandboxSpec, { canMount }: Mechanism): FileRules {
  const programs = policy.run ? programPaths().flatMap((file) => [file, realPathOf(file) ?? file]) : [];
  const mounted = canMount ? (policy.mounts ?? []).map(({ target }) => target) : [];
  return {
    ...files,
    read: [...new Set([...files.read, ...programs])],
    ownWrite: [...files.ownWrite, ...mounted, ...HARMLESS_DEVICES],
  };
}
