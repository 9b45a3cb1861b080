import type { Argument, Option } from 'commander';
import type { ExitCode, Invocation } from '../invocation';

export interface CommandRow {
  name: string;
  alias?: string;
  summary: string;
  takes?: () => (Argument | Option)[];
  /** Matches a positional argument that begins with a dash. */
  notAnOption?: RegExp;
  /** Only the command that was asked for is loaded. */
  load(): Promise<{ execute(invocation: Invocation<never>): Promise<ExitCode> }>;
}
