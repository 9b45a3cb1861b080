import type { SourceLocation } from '../../../base/errors';

/** The innermost frame of an error's stack that lies in one of `files`. */
export function locateError(error: unknown, files: readonly string[]): SourceLocation | undefined {
  const stack = (error as { stack?: unknown } | null | undefined)?.stack;
  if (typeof stack !== 'string') return undefined;
  for (const frame of stack.split('\n')) {
    const [, before, line, column] = /^\s+at (.*):(\d+):(\d+)\)?$/.exec(frame) ?? [];
    const file = before && files.find((candidate) => before.endsWith(candidate));
    if (file) return { file, line: Number(line), column: Number(column) };
  }
  return undefined;
}
