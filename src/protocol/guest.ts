import type { Denial, LogEntry, Progress, SandboxLevel } from '../model/outcome';
import { isInsideAny } from '../base/paths';

/** The host writes to the first. The guest writes to the second, and reads blocking answers from it. */
export const TO_GUEST_FD = 3;
export const FROM_GUEST_FD = 4;
/** The argument of a guest that runs without Node's permission model, which would keep a debugger out. */
export const DEBUG_ARGUMENT = '--for-debugger';

/** Real, absolute paths. */
export interface FileRules {
  read: readonly string[];
  write: readonly string[];
  /** Closed even where `read` or `write` covers them. */
  hidden: readonly string[];
  /** Open even inside `hidden`. */
  ownRead: readonly string[];
  ownWrite: readonly string[];
}

export function mayAccess(rules: FileRules, access: 'read' | 'write', file: string): boolean {
  if (isInsideAny(file, rules.ownWrite)) return true;
  if (access === 'read' && isInsideAny(file, rules.ownRead)) return true;
  if (isInsideAny(file, rules.hidden)) return false;
  return isInsideAny(file, rules.write) || (access === 'read' && isInsideAny(file, rules.read));
}

/** What a guest's guards enforce. */
export interface Confinement {
  level: SandboxLevel;
  files: FileRules;
  /** Links outside the sandbox that lead to a granted path: the link's path, and its real target. */
  aliases: Record<string, string>;
  net: readonly string[];
  /** The socket of the host's network broker, where connections go through it. */
  broker?: string;
  run: boolean;
}

/** What every guest answers. */
export interface BaseGuestApi {
  confine(confinement: Confinement): void;
  /** Opens the inspector, reports its address with `inspecting`, and answers once a debugger lets it go on. */
  inspect(request: object): void;
}

export interface DenialReport extends Denial {
  /** Only an existence check, which was answered with "absent". */
  probe?: boolean;
}

export interface DebugHostApi {
  inspecting(report: { url: string }): void;
}

/** What every guest may tell its host. */
export interface BaseHostApi {
  log(entry: LogEntry & { fromLogger?: true }): void;
  /** What `api.logger` has logged in this call since the last such request, as masked lines of a log file. */
  takeLoggerLines(request: object): string;
  progress(progress: Progress): void;
  denied(denial: DenialReport): void;
}
