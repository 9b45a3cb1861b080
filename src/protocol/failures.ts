import type { ErrorCode, Problem } from '../base/errors';
import { isRecord } from '../base/json';
import { isFailedResult } from '../model/results';
import type { ScriptFailure } from './script-guest';

const MOST_PROBLEMS_IN_MESSAGE = 5;

export const text = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;
export const codeText = (value: unknown): string | undefined =>
  typeof value === 'number' ? String(value) : text(value);

function textOfContent(content: unknown): string | undefined {
  const texts = [content].flat().flatMap((block) => text(isRecord(block) ? block.text : block) ?? []);
  return text(texts.join('\n'));
}

/** The failure that a result reports. */
export function returnedFailure(result: unknown): ScriptFailure | undefined {
  if (!isFailedResult(result)) return undefined;
  const error = isRecord(result.error) ? result.error : {};
  return {
    code: 'TOOL_FAILED',
    message:
      text(result.error) ??
      text(error.message) ??
      text(result.message) ??
      textOfContent(result.content) ??
      `The script returned ${result.success === false ? 'success: false' : 'isError: true'}.`,
    hint: text(result.suggestion) ?? text(error.suggestion),
    scriptCode: codeText(error.code) ?? codeText(result.code),
  };
}

export function problemsFailure(code: ErrorCode, lead: string, problems: Problem[]): ScriptFailure {
  const shown = problems
    .slice(0, MOST_PROBLEMS_IN_MESSAGE)
    .map(({ path, message }) => (path ? `${path} ${message}` : message));
  const more = problems.length - shown.length;
  return { code, message: `${lead}: ${shown.join('; ')}${more > 0 ? `; and ${more} more` : ''}`, problems };
}
