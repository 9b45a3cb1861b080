import type { ErrorInfo } from '../base/errors';
import { shownPath } from '../catalog/names';

/** For a log: a failure that does not end the operation, with its place and what to do. */
export function errorLine({ message, hint, location }: ErrorInfo, root: string): string {
  return `${message}${location ? ` (${shownPath(location.file, root)}:${location.line})` : ''} ${hint}`;
}
