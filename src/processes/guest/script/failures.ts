import { inspect } from 'node:util';
import { ToolcribError, type ErrorCode, type Problem } from '../../../base/errors';
import { isRecord } from '../../../base/json';
import { isFailedResult } from '../../../model/results';
import type { ScriptFailure } from '../../../protocol/script-guest';

const MOST_PROBLEMS_IN_MESSAGE = 5;
const NEEDS_LEVEL_OS = 'works only at sandbox level "os". Run `toolcrib doctor` to see how to reach it.';

const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);
const codeText = (value: unknown) => (typeof value === 'number' ? String(value) : text(value));

function describe(thrown: unknown): string {
  if (!isRecord(thrown)) return String(thrown);
  const message =
    text(thrown.message) ?? inspect(thrown, { depth: 2, breakLength: Infinity }).split('\n')[0]!;
  // "fetch failed" says nothing without its cause.
  const cause = isRecord(thrown.cause) ? (text(thrown.cause.message) ?? text(thrown.cause.code)) : undefined;
  return cause && !message.includes(cause) ? `${message}: ${cause}` : message;
}

/** A failure that a format has already told apart from a throw of the script's own. */
export class CallFailure extends ToolcribError {}

export function thrownFailure(thrown: unknown, code: ErrorCode): ScriptFailure {
  const fields = isRecord(thrown) ? thrown : {};
  if (fields.permission === 'WorkerThreads') return { code, message: `A worker thread ${NEEDS_LEVEL_OS}` };
  if (fields.code === 'ERR_DLOPEN_DISABLED') return { code, message: `A native addon ${NEEDS_LEVEL_OS}` };
  if (/^fs\.symlink API requires/.test(String(fields.message)))
    return { code, message: `Making a link ${NEEDS_LEVEL_OS}` };
  if (thrown instanceof ToolcribError) {
    const keepsCode =
      thrown instanceof CallFailure || thrown.code === 'TOO_LARGE' || thrown.code === 'INVALID_SCRIPT';
    const { message, hint } = thrown;
    return keepsCode
      ? { code: thrown.code, message, hint }
      : { code, message, hint, scriptCode: thrown.code };
  }
  return { code, message: describe(thrown), hint: text(fields.hint), scriptCode: codeText(fields.code) };
}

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
