// Which values are masked for a script, and in which parts of a call.
import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../base/json';
import { isMasked, Masker } from '../model/masker';
import type { Outcome } from '../model/outcome';
import { stateKeyOf, type Script } from '../model/script';
import { secretsIn } from '../model/secrets';
import type { Run } from '../protocol/panel';
import type { Variables } from '../store/formats';
import type { Store } from '../store/store';
import type { SecretSource } from './variables';

/** Whatever is in the editor's secret storage counts, as an edit may have removed the mark that put it there. */
export function secretValues(script: Script, variables: object, inSecretStorage: Variables = {}): string[] {
  const values = [...secretsIn(variables, script.environmentSchema), ...Object.values(inSecretStorage)];
  // One character is a switch, as in USE_TOKEN=1.
  return values.filter(({ length }) => length > 1);
}

/** Knows the script's stored secrets, and those of one call. Given to a run, it learns the rest as they turn up. */
export async function maskerFor(
  workspace: { store: Store; secretsOf: SecretSource; known(script: Script): Script },
  listed: Script,
  { env = {}, params }: { env?: Variables; params?: unknown } = {},
): Promise<Masker> {
  const script = workspace.known(listed);
  return new Masker().add([
    ...secretValues(
      script,
      workspace.store.variables.get(stateKeyOf(script)),
      await workspace.secretsOf(script),
    ),
    ...secretValues(script, env),
    ...secretsIn(params, script.inputSchema),
  ]);
}

/** Every part of it, a successful value too. */
export function maskOutcome(outcome: Outcome, masker: Masker): Outcome {
  const { mask } = masker;
  const masked = { ...outcome };
  if ('value' in masked) masked.value = masker.maskValue(masked.value);
  masked.denied &&= masked.denied.map((denial) => ({ ...denial, target: mask(denial.target) }));
  if (masked.ok) return masked;
  const error = { ...masked.error, message: mask(masked.error.message), hint: mask(masked.error.hint) };
  error.scriptCode &&= mask(error.scriptCode);
  error.problems &&= error.problems.map(({ path, message }) => ({
    path: mask(path),
    message: mask(message),
  }));
  return { ...masked, error };
}

/** A run as the panel shows it and the history keeps it. */
export function maskRun(run: Run, masker: Masker): Run {
  const [params, outcome] = [masker.maskValue(run.params), maskOutcome(run.outcome, masker)];
  const entries = run.logs.entries.map((entry) => ({ ...entry, message: masker.mask(entry.message) }));
  const masked = !isDeepStrictEqual([params, outcome], [run.params, run.outcome]);
  return { ...run, params, outcome, logs: { ...run.logs, entries }, masked };
}

/** Whether a stored call can be made again: none of its input was masked, or left out for its size. */
export function hasWholeInput({ params, omitted }: Pick<Run, 'params' | 'omitted'>): boolean {
  return !omitted?.includes('params') && isDeepStrictEqual(withoutMasked(params), params);
}

/** Stored parameters without those that were masked, which must not be sent as they are. */
export function withoutMasked(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => !isMasked(item)).map(withoutMasked);
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter((entry) => !entry.some(isMasked));
  return Object.fromEntries(kept.map(([name, item]) => [name, withoutMasked(item)]));
}
