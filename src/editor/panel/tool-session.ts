import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type * as vscode from 'vscode';
import { NO_GRANTS, uniteGrants, type Grants } from '../../protocol/grants';
import type { JsonSchema } from '../../protocol/json';
import type { Outcome } from '../../protocol/outcome';
import type { Input, Intent, PanelState, Run } from '../../protocol/panel';
import { grantLines } from '../permissions/wording';
import type { Runner } from '../run/runner';
import type { Services } from '../services/services';
import type { ScriptRef } from '../services/workspaces';
import { stateText } from '../variables/prompts';
import { LiveCall } from './live-call';
import { PastRuns } from './past-runs';
import { PickedPaths } from './picked-paths';
import { withoutRemoved } from './removed-parameters';
import { RunOnSave } from './run-on-save';
import { shownRun } from './shown-run';

interface StartOptions {
  intent?: Intent;
  /** In place of the form's, which stays as it is. */
  input?: Input;
  /** What the user allowed for this call alone. */
  once?: Grants;
  /** False where a prompt for the script's declared permissions would be asked twice, or at every save. */
  askDeclared?: boolean;
}

/** How a call was made, beyond what the history keeps. */
interface Manner {
  intent: Intent;
  /** What it was allowed beyond the stored grants. */
  once: Grants;
}

/** All that one tool's panel shows, and the calls that it makes. It knows nothing of webviews. */
export class ToolSession implements vscode.Disposable {
  readonly past: PastRuns;
  readonly picked = new PickedPaths();
  state: PanelState;
  /** Whether the user has entered or run anything for this tool, now or earlier. */
  hasInput: boolean;
  /** By run. */
  private readonly manners = new Map<string, Manner>();
  /** Whole, so that a parameter which returns to the schema has its value again. A stored input has no schema. */
  private entered: { params: unknown; schema?: JsonSchema };
  private readonly onSave = new RunOnSave();
  private live: LiveCall | undefined;
  private finished: Promise<unknown> = Promise.resolve();
  private isSaveWaiting = false;
  private isPreparing = false;

  constructor(
    private readonly services: Services,
    private readonly runner: Runner,
    public ref: ScriptRef,
    private readonly publish: (patch: Partial<PanelState>) => void,
  ) {
    this.past = new PastRuns(() => this.ref);
    const input = this.past.lastInput();
    this.hasInput = input !== undefined;
    this.entered = { params: input?.params ?? {} };
    this.state = {
      script: scriptState(ref),
      input: { params: {}, dryRun: false, ...input, revision: 0 },
      focus: { intent: 'run', revision: 0 },
      runOnSave: false,
      variables: [],
      grants: [],
      live: null,
      shown: null,
      history: this.past.summaries(),
    };
  }

  update(patch: Partial<PanelState>): void {
    this.state = { ...this.state, ...patch };
    this.publish(patch);
  }

  /** Notes what the user entered, which the form already shows. */
  edit(change: Partial<Input>): void {
    this.hasInput = true;
    if ('params' in change) this.entered = { params: change.params, schema: this.schema };
    this.state.input = { ...this.state.input, ...change };
  }

  /** Replaces what the form shows. */
  load({ params, dryRun }: Input): void {
    this.hasInput = true;
    this.entered = { params, schema: this.schema };
    this.update({ input: { params, dryRun, revision: this.state.input.revision + 1 } });
  }

  show(run: Run): void {
    this.update({ shown: shownRun(this.ref, run) });
  }

  /** Reads the script, its variables and its grants again. It runs nothing. */
  async refresh(): Promise<void> {
    const { file } = this.ref.script;
    const workspace = this.services.workspaces.forFile(file);
    const script = workspace.known((await workspace.catalog.resolve(file)).script);
    // While the schema is unknown, the form stays as it was.
    const isKnown = !script.error && !script.computed.includes('schema');
    const { inputSchema } = isKnown || script.inputSchema ? script : this.ref.script;
    this.ref = { workspace, script: { ...script, inputSchema } };
    this.followSchema();
    const variables = (await workspace.variablesOf(file)).map((variable) => ({
      name: variable.name,
      state: stateText(variable),
      missing: variable.required && !variable.source,
    }));
    const grants = grantLines(workspace, await workspace.grantsOf(file)).map(({ text }) => text);
    this.update({ script: scriptState(this.ref), variables, grants });
  }

  /** Runs the input as it stands, in place of any call under way. Undefined: the user gave up. */
  start(options: StartOptions = {}): Promise<Outcome | undefined> {
    this.cancel();
    const outcome = this.finished.then(() => this.call(options));
    this.finished = outcome.catch(() => {});
    return outcome;
  }

  /** A run from before this panel was opened counts as a plain one. */
  mannerOf({ id }: Run): Manner {
    return this.manners.get(id) ?? { intent: 'run', once: NO_GRANTS };
  }

  cancel(): void {
    this.live?.cancel();
  }

  async setRunOnSave(on: boolean): Promise<void> {
    this.onSave.isOn = on;
    this.update({ runOnSave: on });
    if (on) await this.confirmRunOnSave();
  }

  async saved(file: string): Promise<void> {
    // A run saves the script first, and that save must not start another.
    if (this.isPreparing || this.runner.isChoosing) return;
    if (!(await this.onSave.concerns(this.ref, file)) || this.isSaveWaiting) return;
    this.isSaveWaiting = true;
    const isWanted = await this.finished
      .then(() => this.onSave.isOn && this.confirmRunOnSave())
      .finally(() => (this.isSaveWaiting = false));
    if (isWanted) await this.start({ askDeclared: false });
  }

  dispose(): void {
    this.onSave.isOn = false;
    this.cancel();
    if (this.hasInput)
      this.past.keepInput(this.state.input).catch((thrown) => this.services.errors.record(thrown));
  }

  private get schema(): JsonSchema {
    return this.ref.script.inputSchema ?? {};
  }

  private followSchema(): void {
    const { input } = this.state;
    const params = withoutRemoved(this.entered.params, this.schema, this.entered.schema);
    if (!isDeepStrictEqual(params, input.params))
      this.update({ input: { ...input, params, revision: input.revision + 1 } });
  }

  private async confirmRunOnSave(): Promise<boolean> {
    const { params, dryRun } = this.state.input;
    const isConfirmed = await this.onSave.confirm(this.ref, this.picked.grantsFor(params), dryRun);
    this.update({ runOnSave: this.onSave.isOn });
    return isConfirmed;
  }

  private async call({
    intent = 'run',
    input,
    once = NO_GRANTS,
    askDeclared = true,
  }: StartOptions): Promise<Outcome | undefined> {
    const { dryRun } = input ?? this.state.input;
    const { entered } = this;
    const live = (this.live = new LiveCall((state) => this.update({ live: state })));
    try {
      this.isPreparing = true;
      const prepared = await this.runner
        .prepare(this.ref, askDeclared)
        .finally(() => (this.isPreparing = false));
      if (!prepared) return undefined;
      this.hasInput = true;
      // Saving the script may just have changed its schema.
      const { error, inputSchema = error ? this.schema : {} } = prepared.ref.script;
      const params = input ? input.params : withoutRemoved(entered.params, inputSchema, entered.schema);
      const [id, grants] = [randomUUID(), uniteGrants(once, prepared.allow)];
      this.manners.set(id, { intent, once: grants });
      const allow = uniteGrants(grants, this.picked.grantsFor(params));
      const startedAt = Date.now();
      const outcome = await this.runner.execute(
        prepared.ref,
        params,
        { ...live.observer, allow, dryRun },
        intent,
      );
      live.dispose();
      const run = { id, startedAt, params, dryRun, outcome, logs: live.logs };
      this.update({ live: null, shown: shownRun(this.ref, run) });
      await this.remember(run).catch((thrown) => void this.services.errors.show(thrown));
      return outcome;
    } finally {
      live.dispose();
      this.update({ live: null });
    }
  }

  private async remember(run: Run): Promise<void> {
    // First, because the script as it ran says which parameters are secret.
    await this.refresh().catch((thrown) => this.services.errors.record(thrown));
    await this.past.add(run);
    await this.past.keepInput(this.state.input);
    this.update({ history: this.past.summaries() });
  }
}

function scriptState({ script }: ScriptRef): PanelState['script'] {
  const { file, name, description, inputSchema: schema, error } = script;
  return { file, name, description, schema, error: error?.message };
}
