import type { ErrorInfo } from '../base/errors';
import { shownPath } from '../catalog/names';
import { definitionOf, type Script } from '../model/script';

/** A script that was stopped leaves no stack. */
export const LINE_OF_DEFINITION = 'The line shown is where the script is defined, not where it was stopped.';

/** The error at its own line, or else at the script's definition. */
export function locatedIn(script: Script, error: ErrorInfo): ErrorInfo {
  if (error.location) return error;
  const wasStopped = error.code === 'TIMEOUT' || error.code === 'OUT_OF_MEMORY';
  const message = wasStopped ? `${error.message} ${LINE_OF_DEFINITION}` : error.message;
  return { ...error, message, location: definitionOf(script) };
}

/** For a log: a failure that does not end the operation, with its place and what to do. */
export function errorLine({ message, hint, location }: ErrorInfo, root: string): string {
  return `${message}${location ? ` (${shownPath(location.file, root)}:${location.line})` : ''} ${hint}`;
}
