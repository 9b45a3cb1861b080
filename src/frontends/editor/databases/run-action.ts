import * as vscode from 'vscode';
import { scriptId } from '../../../model/script';
import { ToolcribError } from '../../../base/errors';
import { kindOf } from '../../../kinds';
import type { GridValue, Interval } from '../../../protocol/grid';
import type { Outcome } from '../../../model/outcome';
import { whyNoActions } from '../notebook/grid/row-actions';
import { gridPage } from '../notebook/grid/shown-result';
import { countText, rowsText } from '../notebook/grid/strings';
import { briefText } from '../notebook/grid/cell-text';
import { chooseScript, type ScriptArgument } from '../services/choose-script';
import { notify } from '../services/notify';
import { pickMany, pickIfSeveral } from '../services/pick';
import type { Services } from '../services/services';
import { abridged, plain } from '../services/text';
import { databaseItems, tablesOf } from './files';
import type { ShownTable } from './viewer';
import type { Viewers } from './viewers';

const LISTED_ROWS = 1000;
const WHOLE_TABLE = { filter: '' };

/** A list of one needs no asking. */
async function pickOne<Item extends vscode.QuickPickItem>(
  items: Item[],
  { placeHolder, ...options }: vscode.QuickPickOptions,
  none: string,
): Promise<Item | undefined> {
  if (items.length === 0) void notify('info', none);
  return pickIfSeveral(items, placeHolder, options);
}

async function pickTable(
  services: Services,
  title: string,
): Promise<{ file: string; table: string } | undefined> {
  const database = await pickOne(
    await databaseItems(services),
    { title, placeHolder: vscode.l10n.t('Choose a database') },
    vscode.l10n.t(
      'An action runs on the rows of a database, and there is none here. "Toolcrib: Import Data" makes one.',
    ),
  );
  if (!database) return undefined;
  const tables = (await tablesOf(services, database.file)).filter(({ kind }) => kind === 'table');
  const chosen = await pickOne(
    tables.map(({ name }) => ({ label: plain(name), iconPath: new vscode.ThemeIcon('table'), name })),
    { title, placeHolder: vscode.l10n.t('Choose a table') },
    vscode.l10n.t('{0} has no table.', database.label),
  );
  return chosen && { file: database.file, table: chosen.name };
}

async function pickRows({ shown }: ShownTable, title: string): Promise<Interval[]> {
  const { rows, rowCount } = await gridPage(shown, WHOLE_TABLE, 0, LISTED_ROWS);
  if (rowCount === 0) {
    void notify('info', vscode.l10n.t('No rows.'));
    return [];
  }
  const summaryOf = (row: GridValue[]) => plain(abridged(row.map(briefText).join(' · '), 200));
  const placeHolder =
    rowCount > rows.length
      ? vscode.l10n.t(
          'Choose among the first {0} rows. For others, right-click them in the table.',
          countText(rows.length),
        )
      : vscode.l10n.t('Choose the rows');
  const items = rows.map((row, index) => ({ label: summaryOf(row), index }));
  const picked = await pickMany(items, { title, placeHolder });
  return (picked ?? []).map(({ index }): Interval => [index, index]).sort((a, b) => a[0] - b[0]);
}

/** Run Tool, for an action. The table opens first, so that the user sees the rows change, and can undo it. */
export async function runAction(
  services: Services,
  viewers: Viewers,
  argument: ScriptArgument,
): Promise<Outcome | undefined> {
  if (!services.trust.check()) return undefined;
  const ref = await chooseScript(services.workspaces, argument, {
    placeHolder: vscode.l10n.t('Choose a row action to run'),
    filter: (script) => kindOf(script).input === 'rows',
    none: vscode.l10n.t('No row actions yet. Add one with "Toolcrib: New Script".'),
  });
  if (!ref) return undefined;
  const { name, error } = ref.script;
  if (error) throw ToolcribError.fromInfo(error);
  const target = await pickTable(services, plain(name));
  const table = target && (await viewers.show(target.file, target.table));
  if (!table) return undefined;
  const { reason } = table.shown.result.source;
  if (reason) return void notify('info', whyNoActions(reason));
  const rows = await pickRows(table, plain(`${name}: ${target.table}`));
  if (rows.length === 0) return undefined;
  const ran = await table.viewer.grids.act(table.grid.id, {
    view: WHOLE_TABLE,
    rows,
    action: scriptId(ref.script),
  });
  if (ran?.outcome.ok) void notify('info', vscode.l10n.t('Ran {0} on {1}', name, rowsText(rows.length)));
  return ran?.outcome;
}
