import { isRecord } from '../base/json';

/** Whether a script's result reports a failure, in PromptX's way or in MCP's. */
export function isFailedResult(result: unknown): result is Record<string, unknown> {
  return isRecord(result) && (result.success === false || (result.isError === true && 'content' in result));
}

/** By its methods, since a compiler may have turned the generator into a plain object. */
export function isGenerator(result: unknown): result is Generator | AsyncGenerator {
  return isRecord(result) && [result.next, result.throw, result.return].every((m) => typeof m === 'function');
}
