import type { ErrorInfo } from '../base/errors';
import { hasSourceExtension, isDeclarationFile } from '../base/source-files';
import type { Script } from '../model/script';
import { FORMATS } from '.';
import { blankScript } from './declarations';

export function isSourceFile(file: string): boolean {
  return hasSourceExtension(file) && !isDeclarationFile(file);
}

/** A test that needs no parser: false means that the file is certainly no script. */
export function mayBeScript(file: string, text: string): boolean {
  return isSourceFile(file) && FORMATS.some((format) => format.mayMatch(file, text));
}

/** The script that a file has by its text alone, if any, for when `error` prevents reading it. */
export function unreadableScripts(file: string, text: string, error: ErrorInfo): Script[] {
  for (const format of FORMATS) {
    const kind = format.guessKind(file, text);
    if (kind) return [{ ...blankScript(file, format.name, 1, kind), error, unread: true }];
  }
  return [];
}
