import { execFile } from 'node:child_process';
import os from 'node:os';
import { ToolcribError } from '../protocol/errors';
import type { SandboxLevel } from '../protocol/outcome';
import { Bubblewrap } from './bubblewrap';
import { environmentFor } from './environment';
import { NODE_PERMISSIONS_ONLY, type Mechanism, type Obstacle } from './mechanism';
import { Walls } from './walls';

const PROBE_TIMEOUT_MS = 20_000;

export interface SandboxReport extends Partial<Obstacle> {
  sandbox: SandboxLevel;
  mechanism: string;
  node: string;
  platform: string;
}

export interface Choice {
  mechanism: Mechanism;
  /** Why the level is not `os`. */
  obstacle?: Obstacle;
}

/** Being installed proves nothing, so this starts Node inside the real walls. Resolves to the complaint, if any. */
function tryOut(mechanism: Mechanism): Promise<string | undefined> {
  const walls = new Walls({ cwd: '/' }, os.tmpdir());
  const [program, ...args] = mechanism.wrap(walls, [process.execPath, '--version'], 3);
  return new Promise((resolve) => {
    execFile(
      program!,
      args,
      { env: environmentFor(walls), timeout: PROBE_TIMEOUT_MS },
      (error, _stdout, stderr) =>
        resolve(error ? stderr.trim() || `it ended with ${error.code ?? error.signal}.` : undefined),
    );
  });
}

async function findOsMechanism(): Promise<Mechanism | Obstacle> {
  if (process.platform !== 'linux') {
    return {
      reason: `Toolcrib has no operating-system sandbox for ${process.platform}.`,
      hint: 'Open the folder on Linux with bubblewrap: in WSL, over SSH or in a virtual machine.',
    };
  }
  const found = Bubblewrap.find();
  if ('reason' in found) return found;
  const complaint = await tryOut(found);
  return complaint === undefined ? found : Bubblewrap.refusal(complaint);
}

/** The strongest mechanism that works here, within what TOOLCRIB_SANDBOX asks for. */
export async function chooseMechanism(): Promise<Choice> {
  const wanted = process.env.TOOLCRIB_SANDBOX;
  if (wanted && wanted !== 'os' && wanted !== 'process') {
    throw new ToolcribError(
      'SANDBOX_UNAVAILABLE',
      `TOOLCRIB_SANDBOX is "${wanted}", which is no sandbox level.`,
      {
        hint: 'Set it to "os" or "process", or unset it.',
      },
    );
  }
  const found =
    wanted === 'process'
      ? { reason: 'TOOLCRIB_SANDBOX is set to "process".', hint: 'Unset TOOLCRIB_SANDBOX.' }
      : await findOsMechanism();
  if (!('reason' in found)) return { mechanism: found };
  if (wanted !== 'os') return { mechanism: NODE_PERMISSIONS_ONLY, obstacle: found };
  throw new ToolcribError(
    'SANDBOX_UNAVAILABLE',
    `TOOLCRIB_SANDBOX asks for level "os", but ${found.reason}`,
    {
      hint: found.hint,
    },
  );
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
