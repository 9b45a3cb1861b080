import { sandboxUnavailable } from '../base/errors';
import type { SandboxLevel } from '../model/outcome';
import { Bubblewrap } from './bubblewrap';
import { ConfinedProcess } from './confined-process';
import { NODE_PERMISSIONS_ONLY, type Mechanism, type Obstacle } from './mechanism';
import { SEATBELT } from './seatbelt';
import { makeTempFolder } from './temp-folders';
import { SandboxSpec } from './spec';

export const PROBE_TIMEOUT_MS = 20_000;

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

/** Being installed proves nothing, so this starts Node in a real sandbox. Resolves to the error text, if any. */
async function probe(mechanism: Mechanism): Promise<string | undefined> {
  // Under bubblewrap a Node that loads at all also runs, and `--version` is five times quicker.
  const trial = mechanism === SEATBELT ? ['--eval', '0'] : ['--version'];
  const spec = new SandboxSpec({ cwd: '/' }, makeTempFolder());
  const child = new ConfinedProcess(mechanism, spec, [process.execPath, ...trial]);
  child.pipes[1]?.resume();
  const timer = setTimeout(() => void child.kill(), PROBE_TIMEOUT_MS);
  const { code, signal } = await child.ended;
  clearTimeout(timer);
  return code === 0 ? undefined : child.stderr || `it ended with ${code ?? signal}.`;
}

async function findOsMechanism(): Promise<Mechanism | Obstacle> {
  if (process.platform === 'darwin') {
    const error = await probe(SEATBELT);
    const hint = 'It cannot start inside another sandbox. Run the editor or the command directly.';
    return error === undefined ? SEATBELT : { reason: `sandbox-exec does not work here: ${error}`, hint };
  }
  if (process.platform !== 'linux') {
    return {
      reason: `Toolcrib has no operating-system sandbox for ${process.platform}.`,
      hint: 'Open the folder on Linux with bubblewrap: in WSL, over SSH or in a virtual machine.',
    };
  }
  const found = Bubblewrap.find();
  if ('reason' in found) return found;
  const error = await probe(found);
  return error === undefined ? found : Bubblewrap.refusal(error);
}

/** What `chooseMechanism` will choose if all is well, where starting the first guest can replace the probe. */
export function likelyMechanism(): Mechanism | undefined {
  if (process.platform !== 'linux' || (process.env.TOOLCRIB_SANDBOX || 'os') !== 'os') return undefined;
  const found = Bubblewrap.find();
  return 'reason' in found ? undefined : found;
}

/** The strongest mechanism that works here, within what TOOLCRIB_SANDBOX asks for. */
export async function chooseMechanism(): Promise<MechanismChoice> {
  const wanted = process.env.TOOLCRIB_SANDBOX;
  if (wanted && wanted !== 'os' && wanted !== 'process') {
    throw sandboxUnavailable(
      `TOOLCRIB_SANDBOX is "${wanted}", which is no sandbox level.`,
      'Set it to "os" or "process", or unset it.',
    );
  }
  const found =
    wanted === 'process'
      ? { reason: 'TOOLCRIB_SANDBOX is set to "process".', hint: 'Unset TOOLCRIB_SANDBOX.' }
      : await findOsMechanism();
  if (!('reason' in found)) return { mechanism: found };
  if (wanted !== 'os') return { mechanism: NODE_PERMISSIONS_ONLY, obstacle: found };
  throw sandboxUnavailable(`TOOLCRIB_SANDBOX asks for level "os", but ${found.reason}`, found.hint);
}

export async function probeSandbox(): Promise<SandboxReport> {
  const { mechanism, obstacle } = await chooseMechanism();
  return {
    sandbox: mechanism.level,
    mechanism: mechanism.name,
    ...obstacle,
    node: process.version,
    platform: `${process.platform}-${process.arch}`,
  };
}
