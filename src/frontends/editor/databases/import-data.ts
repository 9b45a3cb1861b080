import path from 'node:path';
import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import type { Connection, Imported, ImportOptions } from '../../../sql/connection';
import { constraintsOf } from '../../../import/constraints';
import { tableNameOf } from '../../../import/names';
import { query } from '../../../sql/query';
import { addImport } from '../notebook/add-import';
import { NOTEBOOK_TYPE } from '../notebook/ids';
import { importedText } from '../notebook/notices';
import { realPathOf } from '../services/documents';
import { notify } from '../services/notify';
import { askText, pick } from '../services/pick';
import { withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { plain } from '../services/text';
import { DATABASE_EXTENSIONS, databaseItems, withConnection } from './files';
import { previewImport } from './import-preview';
import type { Viewers } from './viewers';

const DATA_EXTENSIONS = ['csv', 'tsv', 'json', 'jsonl', 'ndjson'];

/** A database file, or a notebook: the active one, or a new one. */
type Destination = { file: string } | { notebook: vscode.NotebookEditor | undefined };

async function pickSource({ workspaces }: Services): Promise<vscode.Uri | undefined> {
  const root = workspaces.all()[0]?.root;
  const picked = await vscode.window.showOpenDialog({
    title: vscode.l10n.t('Choose a CSV, TSV, JSON or JSON Lines file'),
    defaultUri: root === undefined ? undefined : vscode.Uri.file(root),
    filters: { [vscode.l10n.t('Data')]: [...DATA_EXTENSIONS, 'txt'] },
  });
  return picked?.[0];
}

async function pickDestination(services: Services, source: string): Promise<Destination | undefined> {
  const active = vscode.window.activeNotebookEditor;
  const description = vscode.l10n.t('as a temp table');
  const iconPath = new vscode.ThemeIcon('notebook');
  const items: (vscode.QuickPickItem & { destination?: Destination })[] = [
    ...(active?.notebook.notebookType === NOTEBOOK_TYPE
      ? [{ label: vscode.l10n.t('This notebook'), description, iconPath, destination: { notebook: active } }]
      : []),
    ...(await databaseItems(services)).map((item) => ({ ...item, destination: { file: item.file } })),
    { label: vscode.l10n.t('A new database…'), iconPath: new vscode.ThemeIcon('add') },
    { label: vscode.l10n.t('A new notebook'), description, iconPath, destination: { notebook: undefined } },
  ];
  const placeHolder = vscode.l10n.t('Choose where to import {0}', path.basename(source));
  const chosen = await pick(items, placeHolder);
  if (!chosen || chosen.destination) return chosen?.destination;
  const uri = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.file(path.join(path.dirname(source), `${path.parse(source).name}.db`)),
    filters: { SQLite: DATABASE_EXTENSIONS },
  });
  return uri && { file: realPathOf(uri) };
}

async function lossesText(connection: Connection, table: string): Promise<string> {
  const constraints = await constraintsOf(table, async (text) => {
    const outcome = await query(connection, [{ text }], {});
    if (!outcome.ok) throw ToolcribError.fromInfo(outcome.error);
    return outcome.value[0]?.rows ?? [];
  });
  if (constraints.length === 0) return vscode.l10n.t('Replacing it deletes its rows. It has no constraints.');
  const lead = vscode.l10n.t(
    'Replacing it deletes its rows, and drops these constraints, indexes and triggers:',
  );
  return plain([lead, ...constraints.map((constraint) => `• ${constraint}`)].join('\n'));
}

/** Where the table exists, it asks whether to replace it or to use another name. */
async function importInto(
  connection: Connection,
  source: string,
  options: ImportOptions,
): Promise<Imported | undefined> {
  const outcome = await withProgress(vscode.l10n.t('Importing {0}', path.basename(source)), (observer) =>
    connection.import(source, { ...observer, ...options }),
  );
  if (outcome.ok) return outcome.value;
  if (outcome.error.scriptCode !== 'TABLE_EXISTS') throw ToolcribError.fromInfo(outcome.error);
  const [rename, replace] = [vscode.l10n.t('Use Another Name…'), vscode.l10n.t('Replace the Table')];
  const answer = await vscode.window.showWarningMessage(
    plain(outcome.error.message),
    { modal: true, detail: await lossesText(connection, options.table ?? tableNameOf(source)) },
    rename,
    replace,
  );
  if (answer === replace) return importInto(connection, source, { ...options, replace: true });
  const table = answer && (await askText({ title: vscode.l10n.t('Name of the new table') }))?.trim();
  return table ? importInto(connection, source, { ...options, table }) : undefined;
}

/** The Explorer gives the data file, and the Databases view the database. What is not given is asked for. */
export async function importData(
  services: Services,
  viewers: Viewers,
  given: { source?: vscode.Uri; database?: string },
): Promise<void> {
  if (!services.trust.check()) return;
  const uri = given.source ?? (await pickSource(services));
  if (!uri) return;
  const source = realPathOf(uri);
  const destination = given.database ? { file: given.database } : await pickDestination(services, source);
  if (!destination) return;
  const destinationName =
    'file' in destination ? path.basename(destination.file) : vscode.l10n.t('a notebook');
  const choices = await previewImport(source, destinationName);
  if (!choices) return;
  if ('notebook' in destination) return addImport(services, source, choices, destination.notebook?.notebook);
  const imported = await withConnection(services, destination.file, (connection) =>
    importInto(connection, source, choices),
  );
  if (!imported) return;
  void notify('info', importedText(imported));
  await viewers.show(destination.file, imported.table);
}
