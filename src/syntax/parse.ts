import { parse, type ParserPlugin } from '@babel/parser';
import type { File } from '@babel/types';
import { messageOf, ToolcribError } from '../base/errors';

function pluginsFor(file: string): ParserPlugin[] {
  if (/\.[cm]?ts$/.test(file)) return ['typescript'];
  return file.endsWith('.tsx') ? ['typescript', 'jsx'] : file.endsWith('.jsx') ? ['jsx'] : [];
}

export function parseSource(file: string, text: string): File {
  try {
    return parse(text, {
      sourceType: 'unambiguous',
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      attachComment: false,
      plugins: pluginsFor(file),
    });
  } catch (thrown) {
    const { line = 1, column = 0 } = (thrown as { loc?: { line: number; column: number } }).loc ?? {};
    const cause =
      thrown instanceof RangeError
        ? 'The code is nested too deeply'
        : messageOf(thrown)
            .replace(/\.? \(\d+:\d+\)$/, '')
            .replace(/^This experimental syntax requires enabling.*/s, 'This syntax is not JavaScript');
    throw new ToolcribError('INVALID_SCRIPT', `Syntax error: ${cause}.`, {
      location: { file, line, column: column + 1 },
    });
  }
}
