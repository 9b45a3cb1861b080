import type { SandboxLevel } from '../model/outcome';
import type { SandboxSpec } from './spec';

/** One way of confining a program. */
export interface Mechanism {
  readonly name: string;
  readonly level: SandboxLevel;
  /** The program that builds the walls, where it is installed apart from the system. */
  readonly program?: string;
  /** Whether it can show a folder under another name. */
  readonly canMount: boolean;
  /** The command line that runs `command` in the sandbox. File descriptor `hostFd` closes when the host dies. */
  wrap(spec: SandboxSpec, command: readonly string[], hostFd: number): string[];
  /** What the command line expects to read from that descriptor instead, where it has another way to end with the host. */
  input?(spec: SandboxSpec): Buffer | undefined;
  /** A form that asks less of the system, for level `process`. */
  weakened?(): Mechanism;
}

/** Why a mechanism does not work here, and how to fix that. */
export interface Obstacle {
  reason: string;
  hint: string;
}

/** Ends the command's whole process group when `hostFd` closes, even while the command is in an endless loop. */
export function withWatchdog(command: readonly string[], hostFd: number): string[] {
  // On Windows, Node already puts its children in a job that ends with it.
  if (process.platform === 'win32') return [...command];
  const others = Array.from({ length: hostFd }, (_, fd) => `${fd}>&-`).join(' ');
  const watchdog = `(read _ <&${hostFd}; kill -9 0) ${others} &`;
  return ['/bin/sh', '-c', `ulimit -c 0; ${watchdog} unset PWD; exec "$@" ${hostFd}<&-`, 'sh', ...command];
}

/** Level `process`: the operating system confines nothing. */
export const NODE_PERMISSIONS_ONLY: Mechanism = {
  name: "Node's permission model",
  level: 'process',
  canMount: false,
  wrap: (_spec, command, hostFd) => withWatchdog(command, hostFd),
};
