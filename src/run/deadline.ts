import { ToolcribError } from '../base/errors';
import { LONGEST_TIMER_MS } from '../base/limits';

const LONG_WORK_HINT = 'Start long work in the background, with its output in a file, or allow more time.';

/** Settles like `work`, or rejects with the signal's reason as soon as there is one. */
function untilAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export function timedOut(timeoutMs: number, hint = LONG_WORK_HINT): ToolcribError {
  return new ToolcribError('TIMEOUT', `It did not finish within ${timeoutMs / 1000} s.`, { hint });
}

/** Runs `work` with a signal that also aborts, as TIMEOUT, after `timeoutMs`. It does not wait for `work` to notice. */
export async function withDeadline<T>(
  timeoutMs: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer?.throwIfAborted();
  const aborter = new AbortController();
  const timer = setTimeout(() => aborter.abort(timedOut(timeoutMs)), Math.min(timeoutMs, LONGEST_TIMER_MS));
  const forward = () => aborter.abort(outer!.reason);
  outer?.addEventListener('abort', forward);
  try {
    return await untilAborted(aborter.signal, work(aborter.signal));
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener('abort', forward);
  }
}
