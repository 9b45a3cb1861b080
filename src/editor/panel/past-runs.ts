import type { Input, Run, RunSummary } from '../../protocol/panel';
import { Activity, SECRET_MASK } from '../../sandbox/activity';
import { isSecretVariable } from '../../script/variables';
import { History, type Mask } from '../../store/history';
import type { Services } from '../services/services';
import { abridged } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import { secretsIn, withoutMasked } from './secret-parameters';

/** One tool's history and last input. The latest run is also held whole, as it was before masking. */
export class PastRuns {
  private readonly history: History;
  private readonly file: string;
  private latest: Run | undefined;

  constructor(
    private readonly services: Services,
    private readonly ref: () => ScriptRef,
  ) {
    this.history = new History(ref().workspace.store);
    this.file = ref().script.file;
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

  private async maskFor(params: unknown): Promise<Mask> {
    const { workspace, script } = this.ref();
    const shared = Object.entries(workspace.store.variables.get(this.file));
    const secrets = [
      ...Object.values(await this.services.secrets.of(this.file)),
      ...shared.filter(([name]) => isSecretVariable(name, script)).map(([, value]) => value),
      ...secretsIn(params, script.inputSchema),
    ];
    const masker = new Activity({});
    masker.hideSecrets(secrets);
    // A secret too short to look for inside a text is still masked where it stands alone.
    return (text) => (secrets.includes(text) ? SECRET_MASK : masker.mask(text));
  }
}
