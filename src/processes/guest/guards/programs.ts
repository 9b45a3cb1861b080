import childProcess from 'node:child_process';
import type { Confinement } from '../../../protocol/guest';
import { refusal, type Denier } from './denier';
import { patch } from './patch';

const STARTERS = ['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork'];

/** Refuses to start programs without the grant, and to signal any process but its own. */
export function guardPrograms({ run }: Confinement, denier: Denier): void {
  if (!run) {
    // Node refuses these too, but without naming the command.
    const refuse = (command: unknown) => {
      throw denier.deny('run', String(command));
    };
    Object.assign(childProcess, Object.fromEntries(STARTERS.map((name) => [name, refuse])));
  }

  // Newer versions of Node hand these flags on to every program, where an older Node refuses to start with them.
  process.execArgv.length = 0;

  const parent = process.ppid;
  for (const name of ['_kill', '_debugProcess']) {
    patch(process, name, (original) => (pid, ...rest) => {
      const target = Math.abs(Number(pid));
      const allowed = Number(pid) === process.pid || (run && target > 1 && target !== parent);
      if (!allowed) throw refusal(`The sandbox denied a signal to process ${String(pid)}`);
      return original.call(process, pid, ...rest);
    });
  }
}
