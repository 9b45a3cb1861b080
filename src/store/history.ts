import { shortHash } from '../base/hash';
import { isRecord } from '../base/json';
import { MIB } from '../base/limits';
import type { Input, Run } from '../protocol/panel';
import type { Format } from './json-file';
import type { PerScript, Store } from './store';

/** For each script. docs/run-panel.md explains these. */
export const HISTORY_LIMITS = { runs: 30, bytes: 4 * MIB, valueBytes: MIB } as const;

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

function withoutLargeParts(run: Run): Run {
  const parts = { params: run.params, value: run.outcome.value };
  const omitted = (['params', 'value'] as const).filter((part) => isTooLarge(parts[part]));
  if (omitted.length === 0) return run;
  for (const part of omitted) parts[part] = undefined;
  return { ...run, params: parts.params, outcome: { ...run.outcome, value: parts.value }, omitted };
}

function newestThatFit(runs: Run[]): Run[] {
  let bytes = 0;
  return runs
    .slice(0, HISTORY_LIMITS.runs)
    .filter((run, index) => (bytes += sizeOf(run)) <= HISTORY_LIMITS.bytes || index === 0);
}

/** Each script's last input and its latest runs, newest first. The caller masks them. */
export class History {
  private readonly runs: PerScript<readonly Run[]>;
  private readonly inputs: PerScript<Partial<Input>>;

  /** @param exported the script's export, where a file has several: each gets files of its own */
  constructor(store: Store, exported?: string) {
    const suffix = exported === undefined ? '' : `-${shortHash(exported)}`;
    this.runs = store.perScript(`history${suffix}.json`, RUNS);
    this.inputs = store.perScript(`input${suffix}.json`, INPUT);
  }

  runsOf(file: string): readonly Run[] {
    return this.runs.get(file);
  }

  async add(file: string, run: Run): Promise<void> {
    const record = withoutLargeParts(run);
    await this.runs.update(file, (old) => newestThatFit([record, ...old]));
  }

  async clear(file: string): Promise<void> {
    await this.runs.update(file, () => []);
  }

  inputOf(file: string): Partial<Input> {
    return this.inputs.get(file);
  }

  async keepInput(file: string, { params, dryRun }: Input): Promise<void> {
    const input = { params: isTooLarge(params) ? undefined : params, dryRun };
    if (JSON.stringify(input) !== JSON.stringify(this.inputOf(file)))
      await this.inputs.update(file, () => input);
  }
}
