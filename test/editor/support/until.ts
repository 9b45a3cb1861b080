import { setTimeout as pause } from 'node:timers/promises';

/** Long enough for a small machine under load. A passing test never waits for it. */
export const PATIENCE_MS = Number(process.env.TOOLCRIB_TEST_PATIENCE_MS) || 60_000;

/** Polls `probe` until it gives a truthy value, and returns that value. */
export async function until(what, probe, timeoutMs = PATIENCE_MS) {
  for (const end = Date.now() + timeoutMs; Date.now() < end; await pause(100)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Timed out waiting for ${what}`);
}

/** Repeats `assertion` until it holds. On a timeout its last failure is thrown, with the difference. */
export async function eventually(assertion, timeoutMs = PATIENCE_MS) {
  for (const end = Date.now() + timeoutMs; ; await pause(100)) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}
