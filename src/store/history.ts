import { isRecord } from '../base/json';
import { MIB } from '../base/limits';
import type { Outcome } from '../model/outcome';
import type { Input, Run } from '../protocol/panel';
import type { Format } from './json-file';
import type { PerScript, Store } from './store';

/** For each script. docs/run-panel.md explains these. */
export const HISTORY_LIMITS = { runs: 30, bytes: 4 * MIB, valueBytes: MIB } as const;

/** Replaces the secrets in a text. */
export type Mask = (text: string) => string;

function isRun(run: unknown): run is Run {
  if (!isRecord(run) || typeof run.id !== 'string' || typeof run.startedAt !== 'number') return false;
  const { outcome, logs } = run;
  const hasOutcome = isRecord(outcome) && (outcome.ok === true || isRecord(outcome.error));
  return hasOutcome && isRecord(logs) && Array.isArray(logs.entries) && logs.entries.every(isRecord);
}

const RUNS: Format<readonly Run[]> = {
  subject: 'runs',
  version: 1,
  empty: [],
  read: (data) => (Array.isArray(data) && data.every(isRun) ? data : undefined),
};

const INPUT: Format<Partial<Input>> = {
  subject: 'last input',
  version: 1,
  empty: {},
  read: (data) => (isRecord(data) ? { params: data.params, dryRun: data.dryRun === true } : undefined),
};

const sizeOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value) ?? '');
const isTooLarge = (value: unknown) => sizeOf(value) > HISTORY_LIMITS.valueBytes;

function masked(value: unknown, mask: Mask): unknown {
  if (typeof value === 'string') return mask(value);
  if (typeof value === 'number') return mask(`${value}`) === `${value}` ? value : mask(`${value}`);
  if (Array.isArray(value)) return value.map((item) => masked(item, mask));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [mask(key), masked(item, mask)]));
}

function maskedOutcome(outcome: Outcome, mask: Mask): Outcome {
  const value = masked(outcome.value, mask);
  const denied = outcome.denied?.map((denial) => ({ ...denial, target: mask(denial.target) }));
  if (outcome.ok) return { ...outcome, value, denied };
  const { message, hint, scriptCode, problems } = outcome.error;
  const error = {
    ...outcome.error,
    message: mask(message),
    hint: mask(hint),
    scriptCode: scriptCode && mask(scriptCode),
    problems: problems?.map((problem) => ({ ...problem, message: mask(problem.message) })),
  };
  return { ...outcome, value, denied, error };
}

function recordOf(run: Run, mask: Mask): Run {
  const parts = { params: run.params, value: run.outcome.value };
  const omitted = (['params', 'value'] as const).filter((part) => isTooLarge(parts[part]));
  for (const part of omitted) parts[part] = undefined;
  let isMasked = false;
  const noting: Mask = (text) => {
    const result = mask(text);
    isMasked ||= result !== text;
    return result;
  };
  return {
    ...run,
    params: masked(parts.params, noting),
    outcome: maskedOutcome({ ...run.outcome, value: parts.value }, noting),
    logs: { ...run.logs, entries: run.logs.entries.map((log) => ({ ...log, message: mask(log.message) })) },
    ...(omitted.length > 0 && { omitted }),
    masked: isMasked,
  };
}

function newestThatFit(runs: Run[]): Run[] {
  let bytes = 0;
  return runs
    .slice(0, HISTORY_LIMITS.runs)
    .filter((run, index) => (bytes += sizeOf(run)) <= HISTORY_LIMITS.bytes || index === 0);
}

/** Each script's last input and its latest runs, newest first. No secret is written. */
export class History {
  private readonly runs: PerScript<readonly Run[]>;
  private readonly inputs: PerScript<Partial<Input>>;

  constructor(store: Store) {
    this.runs = store.perScript('history.json', RUNS);
    this.inputs = store.perScript('input.json', INPUT);
  }

  runsOf(file: string): readonly Run[] {
    return this.runs.get(file);
  }

  async add(file: string, run: Run, mask: Mask): Promise<void> {
    const record = recordOf(run, mask);
    await this.runs.update(file, (old) => newestThatFit([record, ...old]));
  }

  async clear(file: string): Promise<void> {
    await this.runs.update(file, () => []);
  }

  inputOf(file: string): Partial<Input> {
    return this.inputs.get(file);
  }

  async keepInput(file: string, { params, dryRun }: Input, mask: Mask): Promise<void> {
    const input = { params: isTooLarge(params) ? undefined : masked(params, mask), dryRun };
    if (JSON.stringify(input) !== JSON.stringify(this.inputOf(file)))
      await this.inputs.update(file, () => input);
  }
}
