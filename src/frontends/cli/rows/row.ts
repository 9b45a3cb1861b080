import type { Argument, Option } from 'commander';
import type { ExitCode, Invocation } from '../invocation';

export interface CommandRow {
  name: string;
  alias?: string;
  summary: string;
  takes?: () => (Argument | Option)[];
  /** Matches an argument that begins like an option, and is none. */
  notAnOption?: RegExp;
  /** Only the command that was asked for is loaded. */
  load(): Promise<{ execute(invocation: Invocation<never>): Promise<ExitCode> }>;
}
