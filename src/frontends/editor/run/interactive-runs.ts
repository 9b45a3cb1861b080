import * as vscode from 'vscode';
import { scriptId, type ScriptKey } from '../../../model/script';
import type { Grants } from '../../../model/grants';
import { failure, type LogEntry, type Outcome } from '../../../model/outcome';
import type { Intent } from '../../../protocol/panel';
import type { CallOptions } from '../../../run/call';
import { withDebugger } from '../debug/attach';
import { applyConsent, askForDeclared } from '../permissions/consent';
import { findScript, fullyDescribed } from '../services/choose-script';
import { logWriter } from '../services/progress';
import type { Services } from '../services/services';
import { durationText } from '../services/text';
import type { ScriptRef } from '../services/workspaces';
import { askForMissing } from '../variables/prompts';
import { completeStep } from '../walkthrough/steps';

/** The editor's part of a call: trust, saving, consent, variables, the log and the debugger. */
export class InteractiveRuns {
  /** The script that a person ran last. */
  lastScript: ScriptKey | undefined;
  /** A command is choosing its script and saving it. Those saves must not start a run as well. */
  isChoosing = false;
  /** By `scriptId`: the declared permissions that the user chose to run without. */
  private readonly declined = new Map<string, string>();

  constructor(private readonly services: Services) {}

  /** Prompts for nothing, opens nothing and never rejects. */
  async runUnattended(target: string | vscode.Uri, params: unknown, intent: Intent): Promise<Outcome> {
    const startedAt = performance.now();
    try {
      this.services.trust.assert();
      return await this.execute(
        await findScript(this.services.workspaces, target, { ask: true }),
        params,
        {},
        intent,
      );
    } catch (thrown) {
      return failure(thrown, startedAt);
    }
  }

  /** Saves the script and asks for what it lacks. `allow` is for one call. Undefined: it should not run. */
  async prepare(
    target: ScriptRef,
    askDeclared: boolean,
  ): Promise<{ ref: ScriptRef; allow: Partial<Grants> } | undefined> {
    const { services } = this;
    if (!services.trust.check()) return undefined;
    const ref = await this.described(await findScript(services.workspaces, target, { ask: true }));
    this.lastScript = ref.script;
    if (ref.script.error) return { ref, allow: {} };
    const allow = askDeclared ? await this.askDeclared(ref) : {};
    return allow && (await askForMissing(services, ref)) ? { ref, allow } : undefined;
  }

  /** With its computed metadata, if it loads. If not, running it says why, and where. */
  async described(ref: ScriptRef): Promise<ScriptRef> {
    return fullyDescribed(this.services, ref).catch((thrown: unknown) => {
      const { error } = failure(thrown);
      if (error.code === 'CANCELLED') throw thrown;
      return { ...ref, script: { ...ref.script, error } };
    });
  }

  async execute(ref: ScriptRef, params: unknown, options: CallOptions, intent?: Intent): Promise<Outcome> {
    const { workspace, script } = ref;
    const { log, activity } = this.services;
    const write = logWriter(log, script.name);
    const onLog = (entry: LogEntry) => {
      write(entry);
      options.onLog?.(entry);
    };
    const logged = { ...options, onLog };
    const run = (given: CallOptions) =>
      workspace.calls.track({ origin: { source: 'editor' }, target: script, params }, given, (tracked) =>
        workspace.run(scriptId(script), params, tracked),
      );
    const outcome = await activity.track(script, () =>
      intent === 'debug' ? withDebugger(ref, logged, run) : run(logged),
    );
    const duration = durationText(outcome.durationMs);
    if (outcome.ok) {
      log.info(vscode.l10n.t('{0} succeeded in {1}', script.name, duration));
      completeStep('hasRun');
    } else {
      const { code, message } = outcome.error;
      const text = vscode.l10n.t('{0} ended with {1} after {2}: {3}', script.name, code, duration, message);
      log[code === 'CANCELLED' ? 'info' : 'error'](text);
    }
    return outcome;
  }

  /** What to allow for this call, or undefined if it should not run. */
  async askDeclared(ref: ScriptRef): Promise<Partial<Grants> | undefined> {
    const id = scriptId(ref.script);
    const wanted = await ref.workspace.ungranted(id);
    if (!wanted || this.declined.get(id) === JSON.stringify(wanted)) return {};
    const answer = await askForDeclared(ref, wanted);
    if (answer !== 'without') return answer && applyConsent(ref, answer);
    this.declined.set(id, JSON.stringify(wanted));
    return {};
  }
}
