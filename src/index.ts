import type { Outcome } from './protocol/outcome';
import type { RunOptions } from './run/call';
import { Workspace, type ScriptSummary } from './workspace';

export type { ErrorCode, ErrorInfo } from './protocol/errors';
export type { Grants } from './protocol/grants';
export type { Denial, LogEntry, Outcome, Progress } from './protocol/outcome';
export type { RunOptions, ScriptSummary };

export interface OpenOptions {
  /** Where packages, grants, variables and script data are kept. TOOLCRIB_HOME or ~/.toolcrib by default. */
  home?: string;
}

export interface Crib extends AsyncDisposable {
  list(): Promise<ScriptSummary[]>;
  /** `target` is a name, `@tool://name` or a file. A script's failure is an Outcome, never a rejection. */
  run(target: string, params?: unknown, options?: RunOptions): Promise<Outcome>;
  /** Ends every child. */
  close(): Promise<void>;
}

/** Opens a folder of scripts. Rejects with the code NOT_FOUND where there is no such folder. */
export async function openWorkspace(folder: string, { home }: OpenOptions = {}): Promise<Crib> {
  const workspace = new Workspace({
    root: folder,
    home,
    onWarning: (message) => process.emitWarning(message),
  });
  workspace.checkRoot();
  return {
    list: () => workspace.list(),
    run: (target, params, { allow, env, timeoutMs, memoryMiB, dryRun, signal, onProgress, onLog } = {}) =>
      workspace.run(target, params, { allow, env, timeoutMs, memoryMiB, dryRun, signal, onProgress, onLog }),
    close: () => workspace.close(),
    [Symbol.asyncDispose]: () => workspace.close(),
  };
}
