import type { CallToolResult } from '@modelcontextprotocol/server';
import { failure, type Outcome } from '../../model/outcome';
import type { CallOptions } from '../../run/call';
import type { CallRecorder, TrackedCall } from '../../run/call-recorder';
import { failureResult, sizeErrorOf } from './results';

interface AgentCall extends TrackedCall {
  run(options: CallOptions): Promise<Outcome>;
  resultOf(outcome: Outcome): CallToolResult;
}

/** Makes an agent's call. An answer that is too large to send is a failure in the log too. */
export async function loggedAnswer(
  calls: CallRecorder,
  call: AgentCall,
  options: CallOptions,
): Promise<{ outcome: Outcome; result: CallToolResult }> {
  let result!: CallToolResult;
  const outcome = await calls.track(call, options, async (tracked) => {
    const ran = await call.run(tracked);
    const error = sizeErrorOf((result = call.resultOf(ran)));
    if (!error) return ran;
    const refused = { ...failure(error), durationMs: ran.durationMs, denied: ran.denied };
    result = failureResult(refused);
    return refused;
  });
  return { outcome, result };
}
