import type { SandboxLevel } from '../model/outcome';
import type { Walls } from './walls';

/** One way of confining a program. */
export interface Mechanism {
  readonly name: string;
  readonly level: SandboxLevel;
  /** Whether it can show a folder under another name. */
  readonly canMount: boolean;
  /** The command line that runs `command` inside `walls`. File descriptor `lifeline` closes when the host dies. */
  wrap(walls: Walls, command: readonly string[], lifeline: number): string[];
  /** What the command line expects to read from that descriptor instead, where it has no use for a lifeline. */
  input?(walls: Walls): Buffer | undefined;
}

/** Why a mechanism does not work here, and how to mend that. */
export interface Obstacle {
  reason: string;
  hint: string;
}

/** Ends the command's whole process group when the lifeline closes, even while the command is in an endless loop. */
export function withWatchdog(command: readonly string[], lifeline: number): string[] {
  // On Windows, Node already puts its children in a job that ends with it.
  if (process.platform === 'win32') return [...command];
  const others = Array.from({ length: lifeline }, (_, fd) => `${fd}>&-`).join(' ');
  const watchdog = `(read _ <&${lifeline}; kill -9 0) ${others} &`;
  return ['/bin/sh', '-c', `ulimit -c 0; ${watchdog} unset PWD; exec "$@" ${lifeline}<&-`, 'sh', ...command];
}

/** Level `process`: the operating system confines nothing. */
export const NODE_PERMISSIONS_ONLY: Mechanism = {
  name: "Node's permission model",
  level: 'process',
  canMount: false,
  wrap: (_walls, command, lifeline) => withWatchdog(command, lifeline),
};
