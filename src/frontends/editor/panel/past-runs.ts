import { historyMaskFor } from '../../../cases/secrecy';
import { withoutMasked } from '../../../cases/secret-parameters';
import type { Input, Run, RunSummary } from '../../../protocol/panel';
import { History, type Mask } from '../../../store/history';
import { abridged } from '../services/text';
import type { ScriptRef } from '../services/workspaces';

/** One tool's history and last input. The latest run is also held whole, as it was before masking. */
export class PastRuns {
  private readonly history: History;
  private latest: Run | undefined;

  constructor(private readonly ref: () => ScriptRef) {
    this.history = new History(ref().workspace.store);
  }

  private get file(): string {
    return this.ref().script.file;
  }

  /** Undefined where nothing was kept. */
  lastInput(): Input | undefined {
    const { params, dryRun = false } = this.history.inputOf(this.file);
    return params === undefined ? undefined : { params: withoutMasked(params), dryRun };
  }

  async keepInput(input: Input): Promise<void> {
    await this.history.keepInput(this.file, input, await this.maskFor(input.params));
  }

  async add(run: Run): Promise<void> {
    this.latest = run;
    await this.history.add(this.file, run, await this.maskFor(run.params));
  }

  find(id: string): Run | undefined {
    return this.latest?.id === id ? this.latest : this.stored(id);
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

  private maskFor(params: unknown): Promise<Mask> {
    const { workspace, script } = this.ref();
    return historyMaskFor(workspace, script, params);
  }
}
