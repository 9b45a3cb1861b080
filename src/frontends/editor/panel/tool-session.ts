import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type * as vscode from 'vscode';
import { scriptId } from '../../../model/script';
import { MoveLog } from '../../../access/move-log';
import { maskerFor, withoutMasked } from '../../../access/masking';
import type { Masker } from '../../../model/masker';
import { NO_GRANTS, uniteGrants, type Grants } from '../../../model/grants';
import type { JsonSchema } from '../../../base/json';
import type { Outcome } from '../../../model/outcome';
import type { Input, Intent, PanelState, Run } from '../../../protocol/panel';
import { grantLines } from '../permissions/wording';
import type { InteractiveRuns } from '../run/interactive-runs';
import { findScript } from '../services/choose-script';
import type { Services } from '../services/services';
import type { ScriptRef } from '../services/workspaces';
import { stateText } from '../variables/prompts';
import { LiveCall } from './live-call';
import { PastRuns } from './past-runs';
import { PickedPaths } from './picked-paths';
import { withoutRemoved } from './removed-parameters';
import { RunOnSave } from './run-on-save';
import { shownRun } from './shown-run';
import { initialState } from './initial-state';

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
interface CallSettings {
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
  private readonly settingsByRun = new Map<string, CallSettings>();
  /** All that was entered, so that a parameter which returns to the schema has its value again. A stored input has no schema. */
  private entered: { params: unknown; schema?: JsonSchema };
  /** The schemas that the script had earlier. Input from a form that was built on one of them can arrive at any time. */
  private readonly pastSchemas: JsonSchema[] = [];
  private readonly onSave = new RunOnSave();
  private live: LiveCall | undefined;
  private finished: Promise<unknown> = Promise.resolve();
  private isSaveWaiting = false;
  private isPreparing = false;

  constructor(
    private readonly services: Services,
    private readonly runner: InteractiveRuns,
    public ref: ScriptRef,
    private readonly publish: (patch: Partial<PanelState>) => void,
  ) {
    this.past = new PastRuns(() => this.ref);
    const input = this.past.lastInput();
    this.hasInput = input !== undefined;
    this.entered = { params: input?.params ?? {} };
    this.state = {
      ...initialState(),
      script: scriptState(ref),
      input: { dryRun: false, ...input, params: this.paramsOf(this.entered), revision: 0 },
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
    if ('params' in change && !isDeepStrictEqual(change.params, this.entered.params))
      this.entered = { params: change.params, schema: this.schema };
    this.state.input = { ...this.state.input, ...change };
  }

  /** Replaces what the form shows. */
  load({ params, dryRun }: Input): void {
    this.hasInput = true;
    this.entered = { params, schema: this.schema };
    this.update({ input: { params, dryRun, revision: this.state.input.revision + 1 } });
  }

  show(run: Run): void {
    this.update({ shown: shownRun(this.ref, this.past.forDisplay(run)) });
  }

  /** Shows a run from the call log, and puts its input into the form. */
  adopt(run: Run): void {
    this.past.adopted = run;
    this.load({ params: withoutMasked(run.params ?? {}), dryRun: run.dryRun });
    this.show(run);
  }

  /** Reads the script, its variables and its grants again. It runs nothing. */
  async refresh(): Promise<void> {
    await this.readScript();
    this.followSchema();
    const { workspace, script } = this.ref;
    const variables = (await workspace.variablesOf(scriptId(script))).map((variable) => ({
      name: variable.name,
      state: stateText(variable),
      missing: variable.required && !variable.source,
    }));
    const grants = grantLines(workspace, await workspace.grantsOf(scriptId(script))).map(({ text }) => text);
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
  settingsOf({ id }: Run): CallSettings {
    return this.settingsByRun.get(id) ?? { intent: 'run', once: NO_GRANTS };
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
    this.followMove();
    // Input that is kept for a deleted script would bring its forgotten state back.
    if (this.hasInput && fs.existsSync(this.ref.script.file))
      this.past.keepInput(this.state.input).catch((thrown) => this.services.errors.record(thrown));
  }

  /** Goes on with the script at its new path, if it was moved here or on the command line. */
  followMove(): void {
    const { workspaces, store } = this.services;
    const file = new MoveLog(store).currentPathOf(this.ref.script.file);
    if (file !== this.ref.script.file)
      this.ref = { workspace: workspaces.forFile(file), script: { ...this.ref.script, file } };
  }

  private get schema(): JsonSchema {
    return this.ref.script.inputSchema ?? {};
  }

  /** @param lastKnown stands in while the schema is unknown, so that the form stays as it was */
  private async readScript(lastKnown?: JsonSchema): Promise<void> {
    this.followMove();
    const { workspace, script: found } = await findScript(this.services.workspaces, this.ref, {
      save: false,
    }).catch((thrown: unknown) => {
      // A tool that only a guest could find is out of sight from an edit until the next run.
      const { workspace, script } = this.ref;
      if (!workspace.catalog.inquiries.unansweredAbout(script.file)) throw thrown;
      return this.ref;
    });
    const script = workspace.known(found);
    const isKnown = !script.error && !script.computed.includes('schema');
    const inputSchema = isKnown
      ? script.inputSchema
      : (script.inputSchema ?? lastKnown ?? this.ref.script.inputSchema);
    if (!isDeepStrictEqual(inputSchema ?? {}, this.schema)) this.pastSchemas.push(this.schema);
    this.ref = { workspace, script: { ...script, inputSchema } };
  }

  /** Without the parameters that have left the schema. */
  private paramsOf({ params, schema }: typeof this.entered): unknown {
    return [schema, ...this.pastSchemas].reduce(
      (rest, before) => withoutRemoved(rest, this.schema, before),
      params,
    );
  }

  private followSchema(): void {
    const { input } = this.state;
    const params = this.paramsOf(this.entered);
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
    const entered = input ? { params: input.params, schema: this.schema } : this.entered;
    const live = (this.live = new LiveCall((state) => this.update({ live: state })));
    try {
      this.followMove();
      this.isPreparing = true;
      const prepared = await this.runner
        .prepare(this.ref, askDeclared)
        .finally(() => (this.isPreparing = false));
      if (!prepared) return undefined;
      this.hasInput = true;
      // The schema may have changed when the script was saved, or while a prompt was open.
      await this.readScript(prepared.ref.script.inputSchema);
      const params = this.paramsOf(entered);
      const [id, grants] = [randomUUID(), uniteGrants(once, prepared.allow)];
      this.settingsByRun.set(id, { intent, once: grants });
      const allow = uniteGrants(grants, this.picked.grantsFor(params));
      const masker = await maskerFor(prepared.ref.workspace, prepared.ref.script, { params });
      const startedAt = Date.now();
      const outcome = await this.runner.execute(
        prepared.ref,
        params,
        { ...live.observer, allow, dryRun, masker },
        intent,
      );
      live.dispose();
      const run = { id, startedAt, params, dryRun, outcome, logs: live.logs };
      await this.finish(run, masker).catch((thrown) => void this.services.errors.show(thrown));
      return outcome;
    } finally {
      live.dispose();
      this.update({ live: null });
    }
  }

  /** Shows the run, and keeps it with the input. */
  private async finish(run: Run, masker: Masker): Promise<void> {
    const written = this.past.add(run, masker);
    this.update({ live: null, shown: shownRun(this.ref, this.past.forDisplay(run)) });
    // The script as it ran says which parameters of the input are secret.
    await Promise.all([written, this.refresh().catch((thrown) => this.services.errors.record(thrown))]);
    await this.past.keepInput(this.state.input);
    this.update({ history: this.past.summaries() });
  }
}

function scriptState({ script }: ScriptRef): PanelState['script'] {
  const { file, name, description, inputSchema: schema, error } = script;
  const isSchemaUnknown = !schema && (!!error || script.computed.length > 0);
  return { file, export: script.export, name, description, schema, isSchemaUnknown, error: error?.message };
}
