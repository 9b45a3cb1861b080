import { ToolcribError, type ErrorCode, type Problem } from '../base/errors';
import { fieldsOf, isRecord } from '../base/json';
import { errorFromWire } from '../protocol/rpc';
import type { ModuleGraph } from '../modules/module-graph';

// The other codes speak for the host, and a script may not claim them.
const GUEST_CODES: readonly ErrorCode[] = [
  'INVALID_SCRIPT',
  'INVALID_PARAMS',
  'INVALID_RESULT',
  'TOOL_FAILED',
  'TOO_LARGE',
];

export function isProblem(value: unknown): value is Problem {
  return isRecord(value) && typeof value.path === 'string' && typeof value.message === 'string';
}

const isPosition = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) > 0;

/** A guest's account of a failure, keeping only what is well formed, and located in the user's own text. */
export async function readFailure(sent: unknown, graph: ModuleGraph): Promise<ToolcribError> {
  const { code, message, details } = errorFromWire(sent);
  const { problems, location } = fieldsOf(sent);
  const { file, line, column } = fieldsOf(location);
  const isPlace = typeof file === 'string' && isPosition(line) && isPosition(column);
  return (
    graph.compileErrorFor(message) ??
    new ToolcribError(GUEST_CODES.includes(code) ? code : 'TOOL_FAILED', message, {
      ...details,
      location: isPlace ? await graph.locate({ file, line, column }) : undefined,
      problems: Array.isArray(problems)
        ? problems.filter(isProblem).map(({ path, message: text }) => ({ path, message: text }))
        : undefined,
    })
  );
}
