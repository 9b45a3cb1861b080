import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { scriptId } from '../../../model/script';
import { hasWholeInput, withoutMasked } from '../../../access/masking';
import { uniteGrants } from '../../../model/grants';
import { secretsIn } from '../../../model/secrets';
import type { PanelMethods, Remedy, Run } from '../../../protocol/panel';
import type { UntrustedHandlers } from '../../../protocol/rpc';
import { applyConsent } from '../permissions/consent';
import { allowable, consentTo } from '../permissions/denial';
import { reveal } from '../services/errors';
import { confirm, notify } from '../services/notify';
import type { CommandId, Services } from '../services/services';
import { askForValue } from '../variables/prompts';
import type { ResultDocuments } from './result-documents';
import type { ToolSession } from './tool-session';

const REMEDIES: Record<Remedy, CommandId> = {
  variables: 'toolcrib.setEnvironmentVariable',
  permissions: 'toolcrib.managePermissions',
  reinstall: 'toolcrib.reinstallPackages',
};

/** What the editor does for each request of a panel. */
export function requestHandlers(
  services: Services,
  session: ToolSession,
  documents: ResultDocuments,
  refocus: () => void,
): UntrustedHandlers<PanelMethods> {
  const { past } = session;
  // A prompt that closes does not give the focus back to a webview.
  const prompting = <T>(prompt: Promise<T>) => prompt.finally(refocus);
  const withRun = (id: unknown, act: (run: Run) => unknown) => {
    const run = past.find(String(id));
    return run && act(run);
  };

  async function command(id: CommandId): Promise<void> {
    await vscode.commands.executeCommand(id, session.ref);
    await session.refresh();
  }

  /** Puts a run's input into the form. False where the history lacks some of it. */
  function restore(run: Run): boolean {
    session.load({ params: withoutMasked(run.params ?? {}), dryRun: run.dryRun });
    if (hasWholeInput(run)) return true;
    void notify(
      'info',
      vscode.l10n.t(
        'The history keeps no secret and no very large input. Fill in what is missing, then run.',
      ),
    );
    return false;
  }

  /** Repeats the call that was refused, as it was made. The form may hold newer input, which stays. */
  async function allow(choose: boolean): Promise<void> {
    const { ref } = session;
    const run = session.state.shown;
    if (!run || !services.trust.check()) return;
    const consent = await consentTo(ref, allowable(ref.workspace, run.outcome, run.dryRun), { choose });
    if (!consent) return;
    // A tool that is refused a second thing keeps what it was just allowed.
    const { intent, once: earlier } = session.settingsOf(run);
    const once = uniteGrants(earlier, await applyConsent(ref, consent));
    if (hasWholeInput(run))
      return void (await session.start({ intent, input: run, once, askDeclared: false }));
    void notify(
      'info',
      vscode.l10n.t('The history keeps no secret and no very large input. Enter this call again, then run.'),
    );
    await session.refresh();
  }

  async function clearHistory(): Promise<void> {
    const question = vscode.l10n.t('Clear the history of {0}?', session.ref.script.name);
    const detail = vscode.l10n.t('Its runs cannot be brought back. Saved cases stay.');
    if (!(await confirm(question, vscode.l10n.t('Clear History'), detail))) return;
    await past.clear();
    session.update({ history: [] });
  }

  async function setVariable(name: unknown): Promise<void> {
    const { workspace, script } = session.ref;
    const variable = (await workspace.variablesOf(scriptId(script))).find((known) => known.name === name);
    if (!variable) return command(REMEDIES.variables);
    await askForValue(services, session.ref, variable);
    await session.refresh();
  }

  async function saveCase(): Promise<void> {
    const run = session.state.shown?.canSave && past.find(session.state.shown.id);
    if (!run) return undefined;
    const { params, outcome, dryRun } = run;
    const { script } = session.ref;
    if (secretsIn(params, script.inputSchema).length > 0)
      return notify(
        'warning',
        vscode.l10n.t(
          'A case file holds no secret, and this input has one. Read it from a variable instead.',
        ),
      );
    const allowed = uniteGrants(session.settingsOf(run).once, session.picked.grantsFor(params));
    await vscode.commands.executeCommand('toolcrib.saveCase', {
      file: scriptId(script),
      params,
      outcome,
      allowed,
      ...(dryRun && { dryRun }),
      ...(isDeepStrictEqual(params, past.adopted?.params) && { mayBeFault: true }),
    });
    return session.refresh();
  }

  return {
    ready: () => session.update(session.state),
    edit: ({ params }) => session.edit({ params: params ?? {} }),
    dryRun: ({ on }) => session.edit({ dryRun: on === true }),
    runOnSave: ({ on }) => session.setRunOnSave(on === true),
    start: ({ intent }) => session.start({ intent: intent === 'debug' ? 'debug' : 'run' }),
    cancel: () => session.cancel(),
    pickPath: () => prompting(session.picked.pick(session.ref.workspace.root)),
    openScript: () => reveal({ file: session.ref.script.file, line: session.ref.script.line, column: 1 }),
    setVariable: ({ name }) => prompting(setVariable(name)),
    managePermissions: () => prompting(command(REMEDIES.permissions)),

    allowOnce: () => allow(false),
    allowMore: () => allow(true),
    remedy: () => session.state.shown?.remedy && prompting(command(REMEDIES[session.state.shown.remedy])),
    goToError() {
      const outcome = session.state.shown?.outcome;
      return outcome && !outcome.ok && outcome.error.location && reveal(outcome.error.location);
    },
    openResult: () => session.state.shown && documents.open(session.ref.script.name, session.state.shown),
    saveCase: () => prompting(saveCase()),

    show: ({ id }) => withRun(id, (run) => session.show(run)),
    rerun: ({ id }) => withRun(id, (run) => restore(run) && session.start()),
    compare({ ids }) {
      const [first, second] = (Array.isArray(ids) ? ids : []).map((id) => past.stored(String(id)));
      return first && second && documents.compare(session.ref.script.name, first, second);
    },
    clearHistory: () => prompting(clearHistory()),
  };
}
