import { inspect } from 'node:util';
import { ToolcribError, type ErrorCode } from '../../../base/errors';
import { isRecord } from '../../../base/json';
import { codeText, text } from '../../../protocol/failures';
import type { ScriptFailure } from '../../../protocol/script-guest';

const NEEDS_LEVEL_OS = 'works only at sandbox level "os". Run `toolcrib doctor` to see how to reach it.';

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
