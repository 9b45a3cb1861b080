import type { LogEntry, Outcome } from './outcome';

/** Who made a call. */
export interface CallOrigin {
  source: 'mcp' | 'editor' | 'trigger' | 'library';
  /** The name that an agent's client gave itself. */
  client?: string;
}

/** A finished call as the call log keeps it: masked, and without parts that are too large. */
export interface LoggedCall extends CallOrigin {
  id: string;
  /** When it started, in ISO 8601. */
  at: string;
  tool: string;
  /** The script's, at the time. Absent for a session's own tool, and for a name that no script has. */
  file?: string;
  export?: string;
  params: unknown;
  dryRun?: boolean;
  outcome: Outcome;
  /** The end of what it logged. */
  logs?: { entries: LogEntry[]; dropped: number };
  /** The parts that were too large to keep. Such `params` are null. */
  omitted?: ('params' | 'value')[];
  /** A secret in the parameters or the outcome was replaced. */
  masked?: boolean;
}
