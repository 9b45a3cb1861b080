import * as vscode from 'vscode';
import { scriptId } from '../../../../model/script';
import { ToolcribError } from '../../../../base/errors';
import { kindOf } from '../../../../kinds';
import { NO_GRANTS, uniteGrants, type Grants } from '../../../../model/grants';
import { countIn, GRID_LIMITS, type GridParams, type RowActions } from '../../../../protocol/grid';
import type { Outcome } from '../../../../model/outcome';
import type { RowSource } from '../../../../model/sql';
import { applyConsent, askForNeeds } from '../../permissions/consent';
import { offerDenied } from '../../permissions/denial';
import { findScript, fullyDescribed } from '../../services/choose-script';
import { notify } from '../../services/notify';
import { logWriter, withProgress } from '../../services/progress';
import type { Services } from '../../services/services';
import { abridged } from '../../services/text';
import { selectedPages, type ShownResult } from './shown-result';
import { countText } from './strings';

const SHOWN_MESSAGES = 3;

export function whyNoActions(reason: NonNullable<RowSource['reason']>): string {
  return {
    'not-a-query': vscode.l10n.t('No row actions: these rows do not come from a select.'),
    'several-tables': vscode.l10n.t('No row actions: these rows come from more than one table.'),
    'no-table': vscode.l10n.t('No row actions: these rows do not come straight from a table.'),
    summary: vscode.l10n.t('No row actions: each of these rows sums up several rows of the table.'),
    'read-only': vscode.l10n.t('No row actions: this table cannot be changed.'),
  }[reason];
}

export async function actionsFor({ workspace, result }: ShownResult): Promise<RowActions> {
  if (result.source.reason) return { actions: [], reason: whyNoActions(result.source.reason) };
  const table = result.source.table.toLowerCase();
  const actions = (await workspace.catalog.list())
    .filter((script) => kindOf(script).input === 'rows' && (script.table?.toLowerCase() ?? table) === table)
    .map((script) => ({ id: scriptId(script), name: script.name, description: script.description }));
  if (actions.length > 0) return { actions };
  return { actions, reason: vscode.l10n.t('No row actions yet. Add one with "Toolcrib: New Script".') };
}

export async function positionsOf(
  shown: ShownResult,
  { view, rows }: GridParams<'deleteRows'>,
): Promise<number[]> {
  if (countIn(rows) > GRID_LIMITS.actionRows) {
    const message = vscode.l10n.t('An action takes at most {0} rows.', countText(GRID_LIMITS.actionRows));
    throw new ToolcribError('TOO_LARGE', message, {
      hint: vscode.l10n.t('Select fewer, or change them with an update statement.'),
    });
  }
  const positions = [];
  for await (const page of selectedPages(shown, view, rows, 1)) positions.push(...page.positions);
  return positions;
}

/** An action runs once for each row, so only its first few messages interrupt. The log has them all. */
function notifier({ log }: Services, name: string): (message: string) => void {
  let count = 0;
  return (message) => {
    log.info(`[${name}] ${message}`);
    if (++count <= SHOWN_MESSAGES) void notify('info', `${name}: ${abridged(message, 400)}`);
  };
}

interface ActionWatcher {
  onChanged(): void;
  /** False once the positions may mean other rows. */
  isCurrent(): boolean;
}

/** Runs an action on rows of a grid, with the same prompts and notifications as Run Tool. Undefined if the user cancelled. */
export async function runOnRows(
  services: Services,
  shown: ShownResult,
  params: GridParams<'act'>,
  watcher: ActionWatcher,
): Promise<{ name: string; outcome: Outcome } | undefined> {
  services.trust.assert();
  const rows = { result: shown.result.id, positions: await positionsOf(shown, params) };
  const found = await findScript(services.workspaces, params.action);
  if (found.script.error) throw ToolcribError.fromInfo(found.script.error);
  const ref = await fullyDescribed(services, found);
  const { name } = ref.script;

  const logged = {
    origin: { source: 'editor' },
    target: ref.script,
    params: { table: shown.result.source.table, rowCount: rows.positions.length },
  } as const;

  async function attempt(allow: Grants): Promise<Outcome> {
    if (!watcher.isCurrent()) {
      throw new ToolcribError('NOT_FOUND', vscode.l10n.t('The rows have changed since you selected them.'), {
        hint: vscode.l10n.t('Select them again.'),
      });
    }
    const options = {
      allow,
      viewId: shown.viewId,
      onLog: logWriter(services.log, name),
      onNotify: notifier(services, name),
    };
    const outcome = await withProgress(vscode.l10n.t('Running {0}', name), (observer) =>
      services.activity.track(ref.script, () =>
        ref.workspace.calls.track(logged, { ...observer, ...options }, (tracked) =>
          shown.connection.runAction(scriptId(ref.script), rows, { ...options, ...tracked }),
        ),
      ),
    );
    if (outcome.ok) watcher.onChanged();
    // A notification may stay unanswered for ever, so the grid does not wait for it.
    else followUp(outcome, allow).catch((thrown) => services.errors.show(thrown, { subject: name }));
    return outcome;
  }

  async function followUp(outcome: Outcome & { ok: false }, allowed: Grants): Promise<void> {
    if (outcome.error.code !== 'PERMISSION_DENIED' || !outcome.denied?.length)
      throw ToolcribError.fromInfo(outcome.error);
    const consent = await offerDenied(ref, outcome);
    if (consent) await attempt(uniteGrants(allowed, await applyConsent(ref, consent)));
  }

  const allow = await askForNeeds(services, ref);
  return allow && { name, outcome: await attempt(uniteGrants(NO_GRANTS, allow)) };
}
