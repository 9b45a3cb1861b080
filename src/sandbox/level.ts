import { sandboxUnavailable } from '../base/errors';
import type { SandboxLevel } from '../model/outcome';
import { Bubblewrap } from './bubblewrap';
import { NODE_PERMISSIONS_ONLY, type Mechanism, type Obstacle } from './mechanism';
import { probe, stillStarts, type Fault } from './probe';
import { Proof } from './proof';
import { SEATBELT } from './seatbelt';

export interface SandboxReport extends Partial<Obstacle> {
  sandbox: SandboxLevel;
  mechanism: string;
  node: string;
  platform: string;
}

export interface MechanismChoice {
  mechanism: Mechanism;
  /** Why the level is not `os`. */
  obstacle?: Obstacle;
}

const REPORT_IT = 'Run `toolcrib doctor --walls`, and put what it prints in a bug report.';

const nodePermissionsOnly = (obstacle: Obstacle): MechanismChoice => ({
  mechanism: NODE_PERMISSIONS_ONLY,
  obstacle,
});

function installedMechanism(): Mechanism | Obstacle {
  if (process.platform === 'darwin') return SEATBELT;
  if (process.platform === 'linux') return Bubblewrap.find();
  return {
    reason: `Toolcrib has no operating-system sandbox for ${process.platform}.`,
    hint: 'Open the folder on Linux with bubblewrap: in WSL, over SSH or in a virtual machine.',
  };
}

/** Keeps the walls that scripts can work in, at level `process`. */
async function fallBack(
  mechanism: Mechanism,
  { kind, detail }: Fault,
  home: string,
): Promise<MechanismChoice> {
  const { name } = mechanism;
  if (kind === 'package')
    return nodePermissionsOnly({
      reason: `${name} starts, but no package loads inside it: ${detail}`,
      hint: REPORT_IT,
    });
  const weaker = mechanism.weakened?.() ?? { ...mechanism, level: 'process' };
  if (kind === 'leaks')
    return { mechanism: weaker, obstacle: { reason: `${name} starts, but ${detail}`, hint: REPORT_IT } };
  const hint =
    mechanism === SEATBELT
      ? 'It cannot start inside another sandbox. Run the editor or the command directly.'
      : (Bubblewrap.hintFor(detail) ?? REPORT_IT);
  const obstacle = { reason: `${name} is installed but does not work here: ${detail}`, hint };
  const weakerWorks = mechanism.weakened && ((await probe(weaker, home))?.kind ?? 'leaks') === 'leaks';
  return weakerWorks ? { mechanism: weaker, obstacle } : nodePermissionsOnly(obstacle);
}

async function strongestIn(home: string, afresh: boolean): Promise<MechanismChoice> {
  const mechanism = installedMechanism();
  if ('reason' in mechanism) return nodePermissionsOnly(mechanism);
  const proof = new Proof(mechanism, home);
  if (!afresh && proof.exists && (await stillStarts(mechanism))) return { mechanism };
  const fault = await probe(mechanism, home);
  proof.record(!fault);
  return fault ? fallBack(mechanism, fault, home) : { mechanism };
}

/** What `chooseMechanism` will choose if all is well, so that the first guest need not wait for it. */
export function likelyMechanism(home: string): { mechanism: Mechanism; isProved: boolean } | undefined {
  if ((process.env.TOOLCRIB_SANDBOX || 'os') !== 'os') return undefined;
  const mechanism = installedMechanism();
  return 'reason' in mechanism ? undefined : { mechanism, isProved: new Proof(mechanism, home).exists };
}

/** The strongest mechanism that is proved here, within what TOOLCRIB_SANDBOX asks for. */
export async function chooseMechanism(home: string, { afresh = false } = {}): Promise<MechanismChoice> {
  const wanted = process.env.TOOLCRIB_SANDBOX;
  if (wanted && wanted !== 'os' && wanted !== 'process') {
    throw sandboxUnavailable(
      `TOOLCRIB_SANDBOX is "${wanted}", which is no sandbox level.`,
      'Set it to "os" or "process", or unset it.',
    );
  }
  if (wanted === 'process')
    return nodePermissionsOnly({
      reason: 'TOOLCRIB_SANDBOX is set to "process".',
      hint: 'Unset TOOLCRIB_SANDBOX.',
    });
  const { mechanism, obstacle } = await strongestIn(home, afresh);
  if (!obstacle || wanted !== 'os') return { mechanism, obstacle };
  throw sandboxUnavailable(`TOOLCRIB_SANDBOX asks for level "os", but ${obstacle.reason}`, obstacle.hint);
}

export async function probeSandbox(home: string, { afresh = true } = {}): Promise<SandboxReport> {
  const { mechanism, obstacle } = await chooseMechanism(home, { afresh });
  return {
    sandbox: mechanism.level,
    mechanism: mechanism.name,
    ...obstacle,
    node: process.version,
    platform: `${process.platform}-${process.arch}`,
  };
}
