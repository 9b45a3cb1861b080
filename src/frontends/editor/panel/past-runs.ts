import { maskerFor, maskRun, withoutMasked } from '../../../access/masking';
import type { Masker } from '../../../model/masker';
import type { Input, Run, RunSummary } from '../../../protocol/panel';
import { History } from '../../../store/history';
import { abridged } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import { stateKeyOf } from '../../../model/script';

/** One tool's history and last input. The latest run is also held whole, as it was before masking. */
export class PastRuns {
  /** The run from the call log that was opened last. */
  adopted: Run | undefined;
  private readonly history: History;
  private latest: { exact: Run; masked: Run } | undefined;

  constructor(private readonly ref: () => ScriptRef) {
    this.history = new History(ref().workspace.store, ref().script.export);
  }

  private get file(): string {
    return stateKeyOf(this.ref().script);
  }

  /** Undefined where nothing was kept. */
  lastInput(): Input | undefined {
    const { params, dryRun = false } = this.history.inputOf(this.file);
    return params === undefined ? undefined : { params: withoutMasked(params), dryRun };
  }

  async keepInput({ params, dryRun }: Input): Promise<void> {
    const { workspace, script } = this.ref();
    const masker = await maskerFor(workspace, script, { params });
    await this.history.keepInput(this.file, { params: masker.maskValue(params), dryRun });
  }

  /** It can be found at once. The promise is for writing it. */
  add(run: Run, masker: Masker): Promise<void> {
    this.latest = { exact: run, masked: maskRun(run, masker) };
    return this.history.add(this.file, this.latest.masked);
  }

  find(id: string): Run | undefined {
    return [this.latest?.exact, this.adopted].find((run) => run?.id === id) ?? this.stored(id);
  }

  /** With its outcome and logs masked. The parameters are not shown: the form compares them with its own. */
  forDisplay(run: Run): Run {
    if (run !== this.latest?.exact) return run;
    return { ...run, outcome: this.latest.masked.outcome, logs: this.latest.masked.logs };
  }

  /** As it is on disk: masked, and perhaps without its largest parts. */
  stored(id: string): Run | undefined {
    return this.history.runsOf(this.file).find((run) => run.id === id);
  }

  clear(): Promise<void> {
    return this.history.clear(this.file);
  }

  summaries(): RunSummary[] {
    return this.history.runsOf(this.file).map(({ id, startedAt, dryRun, params, outcome }) => ({
      id,
      startedAt,
      dryRun,
      durationMs: outcome.durationMs,
      failure: outcome.ok ? undefined : outcome.error.code,
      params: abridged(JSON.stringify(params) ?? '…', 200),
    }));
  }
}
