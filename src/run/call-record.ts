import { randomUUID } from 'node:crypto';
import { maskRun, secretValues } from '../access/masking';
import { tryOr } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { LoggedCall } from '../model/logged-call';
import type { Outcome } from '../model/outcome';
import { secretsIn } from '../model/secrets';
import { stateKeyOf } from '../model/script';
import type { FinishedCall, RecorderParts } from './call-recorder';

/** In characters of JSON, roughly. docs/calls.md explains these. */
const LARGEST = { params: 256 * 1024, value: 64 * 1024, text: 4000, name: 200, list: 20 } as const;

/** Stops at the limit, so a huge value costs no more than a small one. */
function fits(value: unknown, room: number): boolean {
  const visit = (part: unknown, depth: number): boolean => {
    room -= typeof part === 'string' ? part.length + 3 : 4;
    if (room < 0 || depth > LIMITS.valueDepth) return false;
    if (typeof part !== 'object' || part === null) return true;
    if (Array.isArray(part)) return part.every((item) => visit(item, depth + 1));
    const fields = part as Record<string, unknown>;
    return Object.keys(fields).every((key) => visit(key, depth) && visit(fields[key], depth + 1));
  };
  return visit(value, 0);
}

const cut = (text: string, length: number = LARGEST.text) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** After masking, which would miss a secret that was cut in two. */
function withShortTexts(outcome: Outcome): Outcome {
  const denied = outcome.denied?.slice(0, LARGEST.list);
  if (outcome.ok) return denied ? { ...outcome, denied } : outcome;
  const { message, hint, scriptCode, problems } = outcome.error;
  const error = {
    ...outcome.error,
    message: cut(message),
    hint: cut(hint),
    scriptCode: scriptCode && cut(scriptCode, LARGEST.name),
    problems: problems
      ?.slice(0, LARGEST.list)
      .map((problem) => ({ path: cut(problem.path), message: cut(problem.message) })),
  };
  return { ...outcome, denied, error };
}

/** The objects and lists that were sent as JSON text, and were left so, as in a call of a mistyped name. */
function valuesInTexts(params: unknown): unknown[] {
  if (typeof params === 'string')
    return /^\s*[[{]/.test(params) ? tryOr(() => [JSON.parse(params) as unknown], []) : [];
  return typeof params === 'object' && params ? Object.values(params).flatMap(valuesInTexts) : [];
}

/** What the log keeps of a call. */
export async function recordOf(parts: RecorderParts, call: FinishedCall): Promise<LoggedCall> {
  const { target, origin, startedAt, masker, dryRun = false, env = {} } = call;
  const script = typeof target === 'string' ? undefined : parts.known(target);
  const sizes = { params: call.params, value: call.outcome.value };
  const omitted = (['params', 'value'] as const).filter((part) => !fits(sizes[part], LARGEST[part]));
  const params = omitted.includes('params') ? null : (call.params ?? null);
  const outcome = omitted.includes('value') ? { ...call.outcome, value: undefined } : call.outcome;

  // A call that failed early has not told the masker of its secrets.
  masker.add(secretsIn(params, script?.inputSchema));
  if (!outcome.ok) masker.add(secretsIn(valuesInTexts(params).filter((value) => fits(value, Infinity))));
  if (script && !outcome.ok) {
    const elsewhere = await parts.secretsOf(script).catch(() => ({}));
    const stored = parts.store.variables.get(stateKeyOf(script));
    masker.add([...secretValues(script, stored, elsewhere), ...secretValues(script, env)]);
  }
  const run = maskRun({ id: randomUUID(), startedAt, params, dryRun, outcome, logs: call.logs }, masker);
  return {
    id: run.id,
    at: new Date(startedAt).toISOString(),
    tool: cut(typeof target === 'string' ? target : target.name, LARGEST.name),
    source: origin.source,
    client: origin.client && cut(origin.client, LARGEST.name),
    params: run.params,
    outcome: withShortTexts(run.outcome),
    file: script?.file,
    export: script?.export,
    ...(dryRun && { dryRun }),
    ...(run.logs.entries.length > 0 && { logs: run.logs }),
    ...(omitted.length > 0 && { omitted }),
    ...(run.masked && { masked: true }),
  };
}
