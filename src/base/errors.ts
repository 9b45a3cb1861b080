/** The error catalogue: every code, with the next step to suggest where the cause offers no better one. */
const DEFAULT_HINTS = {
  NOT_FOUND: 'Run `toolcrib list` to see the scripts of this workspace.',
  AMBIGUOUS_NAME: 'Rename one of them, or name the file instead.',
  INVALID_SCRIPT: 'Correct the script and run it again.',
  INVALID_PARAMS: 'Correct the parameters and run it again.',
  INVALID_RESULT: 'Make the script return a value that fits its output schema and can be sent as JSON.',
  MISSING_ENV_VAR: 'Set it with `toolcrib env set`.',
  INSTALL_FAILED: 'Check the name and range of the package, and your registry settings.',
  PERMISSION_DENIED: 'Allow it with `toolcrib grant`, if you trust the script.',
  TOOL_FAILED: "See the script's message and logs, correct the cause and run it again.",
  TIMEOUT: 'Allow more time with --timeout SECONDS, or look for a loop or a promise that never ends.',
  CANCELLED: 'Run it again when you are ready.',
  OUT_OF_MEMORY: 'Allow more with --memory MIB, or work on the data in smaller pieces.',
  TOO_LARGE: 'Pass large data through a file, or send it in smaller pieces.',
  CRASHED: 'Run it again: the next call starts a fresh process.',
  SQL_ERROR: 'Correct the statement and run it again.',
  INVALID_DATA: 'Check that the file is whole and of the expected format.',
  DATABASE_BUSY: 'Close the other program that uses the database, and try again.',
  SANDBOX_UNAVAILABLE: 'Run `toolcrib doctor` to see what is missing.',
  REMOTE_FAILED: 'Check the address and the token of the service.',
} as const;

export type ErrorCode = keyof typeof DEFAULT_HINTS;

export const ERROR_CODES = Object.keys(DEFAULT_HINTS) as readonly ErrorCode[];

/** A place in the user's source: an absolute path, and a line and column that count from 1. */
export interface SourceLocation {
  file: string;
  line: number;
  column: number;
}

/** One bad parameter. */
export interface Problem {
  path: string;
  message: string;
}

export interface ErrorDetails {
  hint?: string;
  location?: SourceLocation;
  problems?: Problem[];
  /** The script's own error code. */
  scriptCode?: string;
}

export interface ErrorInfo extends ErrorDetails {
  code: ErrorCode;
  message: string;
  hint: string;
}

/** A failure that a user can act on. The core throws it; a front end shows it or puts it in an Outcome. */
export class ToolcribError extends Error {
  override readonly name = 'ToolcribError';
  readonly hint: string;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: ErrorDetails = {},
  ) {
    super(message);
    this.hint = details.hint || DEFAULT_HINTS[code];
  }

  /** Anything that is not already in the catalogue is a cancellation or a fault. */
  static from(thrown: unknown): ToolcribError {
    if (thrown instanceof ToolcribError) return thrown;
    if (thrown instanceof Error && thrown.name === 'AbortError') return cancelled();
    return fullDisk(thrown) ?? new ToolcribError('CRASHED', messageOf(thrown));
  }

  static fromInfo({ code, message, ...details }: ErrorInfo): ToolcribError {
    return new ToolcribError(code, message, details);
  }

  toJSON(): ErrorInfo {
    const { location, problems, scriptCode } = this.details;
    return {
      code: this.code,
      message: this.message,
      hint: this.hint,
      ...(location && { location }),
      ...(problems && { problems }),
      ...(scriptCode !== undefined && { scriptCode }),
    };
  }
}

function fullDisk(thrown: unknown): ToolcribError | undefined {
  if (!['ENOSPC', 'EDQUOT'].includes(systemCodeOf(thrown) ?? '')) return undefined;
  const { path, syscall } = thrown as { path?: string; syscall?: string };
  // Linux gives the same code when it has no more file watchers.
  if (syscall === 'watch') return undefined;
  return new ToolcribError('CRASHED', `Cannot write${path ? ` to ${path}` : ''}: the disk is full.`, {
    hint: 'Free some space, and try again.',
  });
}

export function cancelled(): ToolcribError {
  return new ToolcribError('CANCELLED', 'It was cancelled.');
}

export const installFailed = (message: string, hint?: string): ToolcribError =>
  new ToolcribError('INSTALL_FAILED', message, { hint });

export const sandboxUnavailable = (message: string, hint?: string): ToolcribError =>
  new ToolcribError('SANDBOX_UNAVAILABLE', message, { hint });

/** An error in Node's style, for a script to catch. */
export function codedError(code: string, message: string, hint?: string): Error {
  return Object.assign(new Error(message), { code }, hint && { hint });
}

export function messageOf(thrown: unknown): string {
  const message = (thrown as { message?: unknown } | null | undefined)?.message;
  return typeof message === 'string' ? message : String(thrown);
}

/** The `code` of a system or Node error, such as `ENOENT`. */
export function systemCodeOf(thrown: unknown): string | undefined {
  const code = (thrown as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** The result of `work`, or `fallback` if it throws. */
export function tryOr<T, F>(work: () => T, fallback: F): T | F {
  try {
    return work();
  } catch {
    return fallback;
  }
}
