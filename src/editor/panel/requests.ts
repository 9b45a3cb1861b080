import * as vscode from 'vscode';
import { secretsIn, withoutMasked } from '../../cases/secret-parameters';
import { uniteGrants } from '../../protocol/grants';
import type { FromPanel, Remedy, Run, ToPanel } from '../../protocol/panel';
import { applyConsent } from '../permissions/consent';
import { allowable, consentTo } from '../permissions/denial';
import { reveal } from '../services/errors';
import { notify } from '../services/notify';
import type { CommandId, Services } from '../services/services';
import { askForValue } from '../variables/prompts';
import type { ResultDocuments } from './result-documents';
import type { ToolSession } from './tool-session';

const REMEDIES: Record<Remedy, CommandId> = {
  variables: 'toolcrib.setEnvironmentVariable',
  permissions: 'toolcrib.managePermissions',
  reinstall: 'toolcrib.reinstallPackages',
};

/** A webview's message is untrusted: only its `type` is taken for granted. */
type Handlers = Record<FromPanel['type'], (message: Record<string, unknown>) => unknown>;

/** What the editor does for each request of a panel. */
export function requestHandlers(
  services: Services,
  session: ToolSession,
  documents: ResultDocuments,
  post: (message: ToPanel) => void,
): Handlers {
  const { past } = session;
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
    const params = withoutMasked(run.params ?? {});
    session.load({ params, dryRun: run.dryRun });
    if (JSON.stringify(params) === JSON.stringify(run.params)) return true;
    void notify(
      'info',
      vscode.l10n.t(
        'The history keeps no secret and no very large input. Fill in what is missing, then run.',
      ),
    );
    return false;
  }

  async function allow(choose: boolean): Promise<void> {
    const { ref, state } = session;
    if (!state.shown || !services.trust.check()) return;
    const { outcome, dryRun } = state.shown;
    const consent = await consentTo(ref, allowable(ref.workspace, outcome, dryRun), { choose });
    if (!consent) return;
    const once = uniteGrants(session.allowedOnceIn(state.shown), await applyConsent(ref, consent));
    await (restore(state.shown) ? session.start({ once, askDeclared: false }) : session.refresh());
  }

  async function setVariable(name: unknown): Promise<void> {
    const { workspace, script } = session.ref;
    const variable = (await workspace.variablesOf(script.file)).find((known) => known.name === name);
    if (!variable) return command(REMEDIES.variables);
    await askForValue(services, session.ref, variable);
    await session.refresh();
  }

  return {
    ready: () => post({ type: 'state', patch: session.state }),
    edit: ({ params }) => session.edit({ params: params ?? {} }),
    dryRun: ({ on }) => session.edit({ dryRun: on === true }),
    runOnSave: ({ on }) => session.setRunOnSave(on === true),
    start: ({ intent }) => session.start({ intent: intent === 'debug' ? 'debug' : 'run' }),
    cancel: () => session.cancel(),
    async pickPath({ field }) {
      const path = await session.picked.pick(session.ref.workspace.root);
      if (path) post({ type: 'picked', field: String(field), path });
    },
    openScript: () => reveal({ file: session.ref.script.file, line: session.ref.script.line, column: 1 }),
    setVariable: ({ name }) => setVariable(name),
    managePermissions: () => command(REMEDIES.permissions),

    allowOnce: () => allow(false),
    allowMore: () => allow(true),
    remedy: () => session.state.shown?.remedy && command(REMEDIES[session.state.shown.remedy]),
    goToError() {
      const outcome = session.state.shown?.outcome;
      return outcome && !outcome.ok && outcome.error.location && reveal(outcome.error.location);
    },
    openResult: () => session.state.shown && documents.open(session.ref.script.name, session.state.shown),
    saveCase() {
      if (!session.state.shown?.canSave) return undefined;
      const { params, outcome, dryRun } = session.state.shown;
      const { file, inputSchema } = session.ref.script;
      if (secretsIn(params, inputSchema).length > 0)
        return notify(
          'warning',
          vscode.l10n.t(
            'A case file holds no secret, and this input has one. Read it from a variable instead.',
          ),
        );
      return vscode.commands.executeCommand('toolcrib.saveCase', {
        file,
        params,
        outcome,
        ...(dryRun && { dryRun }),
      });
    },

    show: ({ id }) => withRun(id, (run) => session.show(run)),
    rerun: ({ id }) => withRun(id, (run) => restore(run) && session.start()),
    compare({ ids }) {
      const [first, second] = (Array.isArray(ids) ? ids : []).map((id) => past.stored(String(id)));
      return first && second && documents.compare(session.ref.script.name, first, second);
    },
    async clearHistory() {
      await past.clear();
      session.update({ history: [] });
    },
  };
}
