import os from 'node:os';
import { ToolcribError } from '../base/errors';
import { LIMITS, MIB } from '../base/limits';

/** The share of the machine's memory, or the container's, that scripts get by default. */
const DEFAULT_SHARE = 1 / 4;

/** How much memory a workspace's children may hold together. `settingMiB` wins over TOOLCRIB_POOL_MIB. */
export function poolBytes(settingMiB?: number): number {
  const given = settingMiB ?? process.env.TOOLCRIB_POOL_MIB;
  if (given === undefined || given === '') {
    const available = Math.min(os.totalmem(), process.constrainedMemory() || Infinity);
    return Math.min(available * DEFAULT_SHARE, LIMITS.poolMiB * MIB);
  }
  if (Number(given) > 0) return Number(given) * MIB;
  throw new ToolcribError(
    'INVALID_PARAMS',
    `TOOLCRIB_POOL_MIB is "${given}", which is no amount of memory.`,
    {
      hint: 'Set it to a number of MiB, such as 1024, or unset it.',
    },
  );
}
