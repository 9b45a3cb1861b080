import * as vscode from 'vscode';
import { ToolcribError, type ErrorCode } from '../../protocol/errors';
import { NO_GRANTS, uniteGrants, type Grants } from '../../protocol/grants';
import { failure, type LogEntry, type Observer, type Outcome } from '../../protocol/outcome';
import { applyConsent, askForDeclared } from '../permissions/consent';
import { offerDenied } from '../permissions/denial';
import { chooseScript, findScript, fullyDescribed, type ScriptArgument } from '../services/choose-script';
import type { Action } from '../services/notify';
import { logWriter, withProgress } from '../services/progress';
import type { CommandId, Services } from '../services/services';
import type { ScriptRef } from '../services/workspaces';
import { askForMissing } from '../variables/prompts';
import type { Call, RunScreens } from './call';
import { headlineOf } from './result-text';

type RunOptions = Observer & { allow?: Partial<Grants> };

/** One run from the editor, start to end: trust, saving, consent, variables, progress, and what follows. */
export class Runner {
  private readonly previousCalls = new Map<string, Call>();
  /** By script file: the declared permissions that the user chose to run without. */
  private readonly declined = new Map<string, string>();
  private lastFile: string | undefined;

  constructor(
    private readonly services: Services,
    private readonly screens: RunScreens,
  ) {}

  hasRun(file: string): boolean {
    return this.previousCalls.has(file);
  }

  /** Prompts for nothing, opens nothing and never rejects. */
  async runUnattended(
    target: string | vscode.Uri,
    params: unknown,
    options: RunOptions = {},
  ): Promise<Outcome> {
    const startedAt = performance.now();
    try {
      this.services.trust.assert();
      return await this.execute(await findScript(this.services.workspaces, target), params, options);
    } catch (thrown) {
      return failure(thrown, startedAt);
    }
  }

  async runWithPrompts(argument: ScriptArgument): Promise<Outcome | undefined> {
    if (!this.services.trust.check()) return undefined;
    const chosen = await chooseScript(this.services.workspaces, argument, {
      placeHolder: vscode.l10n.t('Choose a tool to run'),
      filter: ({ kind }) => kind === 'tool',
      none: vscode.l10n.t(
        'There is no tool here. A tool is a *.tool.js file, or a script that exports an Eidos meta.',
      ),
    });
    if (!chosen) return undefined;
    if (chosen.script.error) throw ToolcribError.fromInfo(chosen.script.error);
    const ref = await fullyDescribed(this.services, chosen);
    const call = await this.screens.askForCall(ref, this.previousCalls.get(ref.script.file));
    return call && this.runCall(ref, call);
  }

  /** Repeats the last call of that script, or of any. Where there is none, it asks as Run Tool does. */
  async runAgain(argument: ScriptArgument): Promise<Outcome | undefined> {
    const target = argument ?? this.lastFile;
    if (target === undefined) return this.runWithPrompts(undefined);
    const ref = await findScript(this.services.workspaces, target);
    const call = this.previousCalls.get(ref.script.file);
    return call ? this.runCall(ref, call) : this.runWithPrompts(ref);
  }

  /** Runs a call whose parameters are known. `once` is what the user allowed for this call alone. */
  async runCall(target: ScriptRef, call: Call, once: Grants = NO_GRANTS): Promise<Outcome | undefined> {
    const { services } = this;
    if (!services.trust.check()) return undefined;
    const current = await findScript(services.workspaces, target);
    this.previousCalls.set(current.script.file, call);
    this.lastFile = current.script.file;
    if (current.script.error) throw ToolcribError.fromInfo(current.script.error);
    const ref = await fullyDescribed(services, current);
    const declared = once === NO_GRANTS ? await this.askDeclared(ref) : {};
    if (!declared || !(await askForMissing(services, ref))) return undefined;

    const allow = [declared, ...Object.values(call.picked)].reduce<Grants>(uniteGrants, once);
    const outcome = await withProgress(vscode.l10n.t('Running {0}', ref.script.name), (observer) =>
      this.execute(ref, call.params, { ...observer, allow, onLog: this.logRevealer() }),
    );
    await this.screens.showOutcome(ref, call, outcome);
    // A notification may stay unanswered for ever, so the command does not wait for it.
    this.followUp(ref, call, allow, outcome).catch((thrown) => services.errors.show(thrown));
    return outcome;
  }

  private async execute(
    { workspace, script }: ScriptRef,
    params: unknown,
    options: RunOptions,
  ): Promise<Outcome> {
    const { log, activity } = this.services;
    const write = logWriter(log, script.name);
    const onLog = (entry: LogEntry) => {
      write(entry);
      options.onLog?.(entry);
    };
    const outcome = await activity.track(script.file, () =>
      workspace.run(script.file, params, { ...options, onLog }),
    );
    log[outcome.ok || outcome.error.code === 'CANCELLED' ? 'info' : 'error'](
      headlineOf(script.name, outcome),
    );
    return outcome;
  }

  /** Opens the log when a call first writes to it, without taking the focus. */
  private logRevealer(): (entry: LogEntry) => void {
    let isRevealed = false;
    return ({ level }) => {
      if (isRevealed || level === 'trace' || level === 'debug') return;
      isRevealed = true;
      this.services.log.show(true);
    };
  }

  /** What to allow for this call, or undefined if it should not run. */
  private async askDeclared(ref: ScriptRef): Promise<Partial<Grants> | undefined> {
    const { file } = ref.script;
    const wanted = await ref.workspace.ungranted(file);
    if (!wanted || this.declined.get(file) === JSON.stringify(wanted)) return {};
    const answer = await askForDeclared(ref, wanted);
    if (answer !== 'without') return answer && applyConsent(ref, answer);
    this.declined.set(file, JSON.stringify(wanted));
    return {};
  }

  private async followUp(ref: ScriptRef, call: Call, allowed: Grants, outcome: Outcome): Promise<void> {
    if (!outcome.ok && outcome.error.code === 'CANCELLED') return;
    const isDenial = Boolean(outcome.denied?.length);
    if (!outcome.ok && !(isDenial && outcome.error.code === 'PERMISSION_DENIED')) {
      const actions = remediesFor(outcome.error.code, ref);
      void this.services.errors.show(ToolcribError.fromInfo(outcome.error), {
        subject: ref.script.name,
        actions,
      });
    }
    const consent = isDenial ? await offerDenied(ref, outcome) : undefined;
    if (consent) await this.runCall(ref, call, uniteGrants(allowed, await applyConsent(ref, consent)));
  }
}

/** The editor's way to do what the error's hint says. */
function remediesFor(code: ErrorCode, ref: ScriptRef): Action[] {
  const remedy = (title: string, command: CommandId) => [
    { title, run: () => vscode.commands.executeCommand(command, ref) },
  ];
  if (code === 'INVALID_PARAMS') return remedy(vscode.l10n.t('Edit Parameters'), 'toolcrib.runTool');
  if (code === 'MISSING_ENV_VAR')
    return remedy(vscode.l10n.t('Set Variable'), 'toolcrib.setEnvironmentVariable');
  if (code === 'TIMEOUT' || code === 'OUT_OF_MEMORY')
    return remedy(vscode.l10n.t('Change Limits'), 'toolcrib.managePermissions');
  return [];
}
