import { once } from 'node:events';
import path from 'node:path';
import { ToolcribError } from '../../base/errors';
import { statOf } from '../../base/real-path';
import { hasSourceExtension } from '../../base/source-files';
import type { Workspace } from '../../workspace';
import type { IDLE_EXIT_CODE } from '../serve/kubernetes/pod-contract';
import { locate } from './locate';
import type { Output } from './output';

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT] | typeof IDLE_EXIT_CODE;

/** The command line itself is wrong. */
export class UsageError extends ToolcribError {
  constructor(message: string, hint: string) {
    super('INVALID_PARAMS', message, { hint });
  }
}

export interface GlobalOptions {
  workspace?: string;
  tools?: string[];
  /** False after `--no-call-log`, in the commands that have it. */
  callLog?: boolean;
  dotenv?: string;
}

function existingFolder(flag: string, folder: string): string {
  if (statOf(folder)?.isDirectory()) return path.resolve(folder);
  throw new ToolcribError('NOT_FOUND', `There is no folder ${path.resolve(folder)}.`, {
    hint: `Give ${flag} a folder that exists.`,
  });
}

/** What a command gets: its arguments, where to print, and the workspace, which is closed when it returns. */
export class Invocation<Options = object> {
  private opened?: Workspace;
  private variables?: Record<string, string>;

  constructor(
    readonly args: string[],
    readonly options: Options & GlobalOptions,
    readonly output: Output,
    /** Aborted by Ctrl-C. */
    readonly signal: AbortSignal,
  ) {}

  async workspace(): Promise<Workspace> {
    const { Workspace } = await import('../../workspace');
    return (this.opened ??= new Workspace({
      root: existingFolder('--workspace', this.options.workspace ?? '.'),
      toolFolders: this.options.tools?.map((folder) => existingFolder('--tools', folder)),
      dotenv: await this.dotenv(),
      onWarning: this.output.warn,
      keepWarm: false,
      logsCalls: () => this.options.callLog !== false,
    }));
  }

  /** The variables of `--dotenv`. The file is read once, as it may be a pipe. */
  async dotenv(): Promise<Record<string, string> | undefined> {
    const { dotenv, workspace = '.' } = this.options;
    if (dotenv === undefined) return undefined;
    const { readDotenv } = await import('./dotenv');
    return (this.variables ??= await readDotenv(
      path.resolve(workspace, locate(workspace, dotenv)),
      this.signal,
    ));
  }

  /** A script's name, `FILE` or `FILE#EXPORT`, as the workspace takes it. */
  target(text: string): string {
    const isSource = (file: string) => hasSourceExtension(file.toLowerCase());
    const file = isSource(text) ? text : text.replace(/(?<=\.\w+)#[^\\/]+$/, '');
    return isSource(file) ? locate(this.options.workspace ?? '.', file) + text.slice(file.length) : text;
  }

  /** Waits for Ctrl-C. */
  async interrupted(): Promise<void> {
    if (!this.signal.aborted) await once(this.signal, 'abort');
  }

  async close(): Promise<void> {
    await this.opened?.close();
  }
}
