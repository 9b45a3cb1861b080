import { ToolcribError } from '../base/errors';
import { failure, type Denial, type Outcome, type SandboxLevel } from '../model/outcome';
import type { SessionEnvironment } from './session-environment';
import { errorText, isMcpResult, outcomeOfResult, type McpResult } from './results';

interface SessionOutcomeContext {
  startedAt: number;
  level: SandboxLevel;
  environment: SessionEnvironment;
  /** Addresses that the sandbox refused during the call. */
  refused: string[];
  notice?: string;
  /** What a tool that failed had printed by then. */
  unfinished?: McpResult;
}

/** A model reads the result and nothing else, so notices go in it. The exit code stays last. */
export function withNotice(result: McpResult, text: string | undefined): McpResult {
  if (!text) return result;
  const content = [...result.content];
  const at = content.at(-1)?.description === 'returncode' ? content.length - 1 : content.length;
  content.splice(at, 0, { type: 'text', text, description: 'notice' });
  return { ...result, content };
}

/** The Outcome of a call that passed one of the session's limits. If it had finished, its result is kept. */
export function overLimit(
  { value, sandbox, notice }: Outcome,
  error: ToolcribError,
  startedAt: number,
): Outcome {
  const kept = isMcpResult(value) && { value: { ...withNotice(value, errorText(error)), isError: true } };
  return { ...failure(error, startedAt), ...kept, sandbox, ...(notice && { notice }) };
}

/** The Outcome of a call to any tool but a workspace's. */
export function sessionOutcomeOf(answer: McpResult | ToolcribError, context: SessionOutcomeContext): Outcome {
  const { startedAt, level, environment, refused, notice, unfinished } = context;
  const denied = refused.map((target): Denial => ({ permission: 'net', target }));
  const details = { sandbox: level, ...(denied.length > 0 && { denied }) };
  if (answer instanceof ToolcribError) {
    const hint = 'Call again: the sandbox is replaced, with its files.';
    const died = answer.code === 'CRASHED' || answer.code === 'OUT_OF_MEMORY';
    return {
      ...failure(died ? new ToolcribError(answer.code, answer.message, { hint }) : answer, startedAt),
      ...(unfinished && { value: { ...withNotice(unfinished, errorText(answer)), isError: true } }),
      ...details,
    };
  }

  const reach =
    environment.net.length > 0 ? `it may reach only ${environment.net.join(', ')}` : 'it has no network';
  const refusal = refused[0] && `The session was denied ${refused.join(', ')}: ${reach}.`;
  const value = withNotice(withNotice(answer, notice), refusal);
  const outcome = outcomeOfResult(value, startedAt);
  if (outcome.ok || !refusal) return { ...outcome, ...details };
  const error = new ToolcribError('PERMISSION_DENIED', refusal, { hint: environment.adviceFor(refused[0]!) });
  return { ...failure(error, startedAt), value, ...details };
}
