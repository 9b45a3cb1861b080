import { printParseErrorCode, visit, type JSONVisitor } from 'jsonc-parser';
import { messageOf, ToolcribError, tryOr } from '../../base/errors';

const CAUSES: Record<string, string> = {
  InvalidSymbol: 'text must be in straight double quotes',
  InvalidNumberFormat: 'the number is malformed',
  UnexpectedEndOfNumber: 'the number is malformed',
  PropertyNameExpected: 'a name in double quotes is expected',
  ValueExpected: 'a value is expected',
  ColonExpected: 'a colon is expected',
  CommaExpected: 'a comma is expected',
  CloseBraceExpected: 'a closing } is expected',
  CloseBracketExpected: 'a closing ] is expected',
  EndOfFileExpected: 'there is more after the end of the value',
  InvalidCommentToken: 'JSON has no comments',
  UnexpectedEndOfComment: 'JSON has no comments',
  UnexpectedEndOfString: 'the text has no closing quote',
  InvalidUnicode: '\\u needs four hexadecimal digits',
  InvalidEscapeCharacter: 'a backslash in text must be doubled',
  InvalidCharacter: 'a tab or other control character in text must be escaped',
};

/** JSON.parse often gives no position, and its wording differs between versions of Node. */
function firstFaultIn(text: string): string | undefined {
  let fault: string | undefined;
  const onError: JSONVisitor['onError'] = (code, _offset, _length, line, column) => {
    fault = `at line ${line + 1}, column ${column + 1}: ${CAUSES[printParseErrorCode(code)] ?? 'it is malformed'}`;
    throw new SyntaxError(fault);
  };
  // Either the first fault ends the walk, or the text is nested too deeply to walk.
  tryOr(() => visit(text, { onError }, { disallowComments: true }), undefined);
  return fault;
}

/** @param origin where the text came from: a flag or a file */
export function jsonFault(text: string, origin: string, thrown: unknown): ToolcribError {
  const fault = firstFaultIn(text) ?? `(${messageOf(thrown)})`;
  return new ToolcribError('INVALID_PARAMS', `The JSON in ${origin} is broken ${fault}.`, {
    hint: origin.startsWith('--')
      ? `Write it like ${origin} '{"name": "value"}'. If your shell eats the quotes, use --params-file.`
      : 'Correct it there. JSON allows no comments and no comma after the last item.',
  });
}
