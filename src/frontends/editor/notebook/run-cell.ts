import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { ErrorInfo } from '../../../base/errors';
import { kindOf } from '../../../kinds';
import type { Script } from '../../../model/script';
import type { StatementResult } from '../../../model/sql';
import { statementsOf } from '../../../model/sql-lexer';
import type { CellOutcome } from '../../../sql/connection';
import type { TableImport } from '../../../sql/query-types';
import { directivesOf } from '../../../sql/notebook-text';
import { servesSql } from '../../../sql/scripts';
import { shortPath } from '../services/choose-script';
import { realPathOf, saveIfDirty, saveWithImports } from '../services/documents';
import { logWriter } from '../services/progress';
import type { Services } from '../services/services';
import type { NotebookConnection, OpenNotebook } from './open-notebook';
import { errorOutput, gridOutput, OUTPUT_LIMITS, statementLines, textOutput } from './outputs';
import { chartAskedIn, usesTable } from './sql-words';

interface CellRun {
  outcome: CellOutcome;
  outputs: vscode.NotebookCellOutput[];
}

/** Runs a cell's text on its notebook's connection, and turns what came of it into outputs. */
export async function runCell(
  services: Services,
  open: OpenNotebook,
  cell: vscode.NotebookCell,
  signal: AbortSignal,
  onProgress: (message: string) => void,
): Promise<CellRun> {
  services.trust.assert();
  const text = cell.document.getText();
  const { imports, ...link } = await open.prepare();
  await saveInputs(link, imports, text);
  const outcome = await link.connection.run(text, {
    signal,
    imports,
    // A failed import stops only the cells that use its table, so that the user can still run one that fixes it.
    onImportError(error, failed) {
      if (usesTable(text, failed.table) || isOnlyFor(text, open.folder, failed)) throw error;
      open.running?.notes.push(`${error.message} ${error.hint}`);
    },
    onLog: logWriter(services.log, path.basename(cell.notebook.uri.fsPath)),
    onProgress: ({ message }) => message && onProgress(message),
  });
  open.grids.checkUndo();
  const outputs = await resultOutputs(open, link, cell, text, outcome.results);
  const notes: string[] = [];
  if (!outcome.ok && outcome.error.code === 'CANCELLED')
    notes.push(vscode.l10n.t('Cancelled. This cell changed nothing.'));
  else if (!outcome.ok)
    outputs.push(errorOutput(outcome.error, locationLines(link, outcome.error, outcome.failed?.line)));
  if (outcome.inTransaction)
    notes.push(vscode.l10n.t('A transaction is open. Its changes are saved when you commit.'));
  return { outcome, outputs: [...outputs, ...textOutput(notes)] };
}

/** Whether the cell holds that import's line, and no statement. */
function isOnlyFor(text: string, folder: string, failed: TableImport): boolean {
  const { imports } = directivesOf([{ kind: 'sql', text }]);
  const holdsLine = imports.some((entry) => path.resolve(folder, entry.path) === failed.path);
  return holdsLine && statementsOf(text).next().done === true;
}

/** As with Run Tool, the functions that run and the data that is read are those on screen. */
async function saveInputs(
  { workspace }: NotebookConnection,
  imports: TableImport[],
  text: string,
): Promise<void> {
  for (const entry of imports) await saveIfDirty(realPathOf(vscode.Uri.file(entry.path)));
  const isCalled = (script: Script) => kindOf(script).forAgents && text.includes(`'${script.name}'`);
  for (const script of workspace.catalog.current())
    if (servesSql(script) || isCalled(script)) await saveWithImports(workspace, script);
}

async function resultOutputs(
  open: OpenNotebook,
  { workspace, connection }: NotebookConnection,
  cell: vscode.NotebookCell,
  text: string,
  results: StatementResult[],
): Promise<vscode.NotebookCellOutput[]> {
  const withRows = results.filter(({ columns }) => columns.length > 0);
  const gridded = new Set(withRows.slice(-OUTPUT_LIMITS.grids));
  connection.release(results.filter((result) => !gridded.has(result)).map(({ id }) => id));

  const outputs: vscode.NotebookCellOutput[] = [];
  const ids: string[] = [];
  const viewId = `${path.basename(cell.notebook.uri.fsPath)}#${cell.index + 1}`;
  let listed: StatementResult[] = [];
  for (const [index, result] of results.entries()) {
    if (!gridded.has(result)) {
      listed.push(result);
      continue;
    }
    const data = await open.grids.add({ workspace, connection, result, viewId, folder: open.folder });
    const chart = chartAskedIn(text.slice(results[index - 1]?.span.end, result.span.end));
    outputs.push(...textOutput(statementLines(text, listed)), gridOutput({ ...data, chart }));
    ids.push(data.id);
    listed = [];
  }
  open.setGrids(cell, ids);
  return [...outputs, ...textOutput(statementLines(text, listed))];
}

function locationLines(
  { workspace, db }: NotebookConnection,
  { location }: ErrorInfo,
  line: number | undefined,
): string[] {
  const lines: string[] = [];
  if (line !== undefined) lines.push(vscode.l10n.t('In the statement on line {0}.', line));
  if (location) lines.push(`${shortPath(workspace, location.file)}:${location.line}:${location.column}`);
  // A mistyped path opens as an empty database, and would otherwise only show as a missing table.
  if (db !== undefined && !fs.existsSync(db)) lines.push(vscode.l10n.t('{0} does not exist yet.', db));
  return lines;
}
