import fs from 'node:fs';
import type { ErrorInfo } from '../../../base/errors';
import type { Outcome } from '../../../model/outcome';
import { onlyReads } from '../../../model/sql-lexer';
import { callsTool } from '../../../model/sql-tool-calls';
import type { Connection, RowsListener } from '../../../sql/connection';
import type { QueryOptions, QueryResult, TableImport } from '../../../sql/query-types';
import { errorLine } from '../../../sql/error-line';
import { FORMATTERS } from '../../../sql/export/formats';
import { describeImport } from '../../../sql/fill-table';
import type { ImportChoices } from '../../../import/choices';
import { adviceForMissing } from '../../../sql/missing-database';
import { query, runCells, type Cell } from '../../../sql/query';
import { EXIT, UsageError, type ExitCode, type Invocation } from '../invocation';
import { limitsFrom, observerOf } from '../options';
import { printOutcome } from '../outcome';
import type { Output } from '../output';
import { fileFrom, readSqlInput } from '../sql-input';

interface Options extends ImportChoices {
  db?: string;
  import?: string[];
  format: 'table' | 'csv' | 'markdown';
  timeout?: number;
}

/** Prints the error, if any, after rows that were already printed. */
function printFailure(output: Output, outcome: Outcome): ExitCode {
  return outcome.ok ? EXIT.ok : printOutcome(output, { ...outcome, value: undefined });
}

async function print(output: Output, outcome: Outcome<QueryResult[]>): Promise<ExitCode> {
  // Aligning text takes a library that is slow to load, and CSV needs none.
  const { exactJson, tableOf } = await import('../sql-output');
  if (output.json) {
    await output.write(`${exactJson(outcome)}\n`);
    return outcome.ok ? EXIT.ok : EXIT.failed;
  }
  const tables = ((outcome.value ?? []) as QueryResult[]).map(tableOf).filter(Boolean);
  await output.write(tables.join('\n'));
  return printFailure(output, outcome);
}

/** Page by page, and while the statement runs, so that the size of a result has no limit. */
async function stream(
  output: Output,
  format: 'csv' | 'markdown',
  connection: Connection,
  cells: Cell[],
  options: QueryOptions,
): Promise<ExitCode> {
  // A reader such as `head` ends a query by leaving. SQL that may change something runs to its end regardless.
  const mayStop = !options.imports?.length && cells.every(({ text }) => onlyReads(text) && !callsTool(text));
  const signal = AbortSignal.any([options.signal ?? [], mayStop ? output.closed : []].flat());
  let printing: number | undefined;
  const onRows: RowsListener = async ({ result, columns, rows }) => {
    const { head, row } = FORMATTERS[format](columns);
    const start = result === printing ? '' : printing === undefined ? head : `\n${head}`;
    printing = result;
    await output.write(start + rows.map(row).join(''));
  };
  const outcome = await runCells(
    connection,
    cells,
    { ...options, signal, onRows },
    async ({ id: result, columns }) => {
      if (columns.length === 0 || result < (printing ?? 0)) return;
      await onRows({ result, columns, rows: [] });
      for await (const rows of connection.pages(result, {}, signal)) await onRows({ result, columns, rows });
    },
  );
  return mayStop && output.closed.aborted ? EXIT.ok : printFailure(output, outcome);
}

async function importIntoDatabase(
  output: Output,
  connection: Connection,
  files: TableImport[],
  options: QueryOptions,
): Promise<ExitCode> {
  const value: QueryResult[] = [];
  let [durationMs, last]: [number, Outcome?] = [0];
  for (const { path, ...choices } of files) {
    const outcome = (last = await connection.import(path, { ...options, ...choices }));
    if (!outcome.ok) return printOutcome(output, outcome);
    output.log({ level: 'info', message: describeImport(outcome.value) });
    value.push({ columns: [], rows: [], changes: outcome.value.rowCount });
    durationMs += outcome.durationMs;
  }
  return print(output, { ...last, ok: true, value, durationMs });
}

/** The choices hold for every `--import`. */
function importsFrom(root: string, options: Options): TableImport[] {
  const { import: files = [], encoding, header, decimal, text, dates } = options;
  const choices = { encoding, header, decimal, text, dates };
  const [given] = Object.entries(choices).find(([, value]) => value !== undefined) ?? [];
  if (given && files.length === 0) {
    const hint = 'In a notebook, write it at the end of the `import` line.';
    throw new UsageError(`--${given} needs an --import.`, hint);
  }
  return files.map((file) => ({ path: fileFrom(root, file), ...choices, textIsShared: files.length > 1 }));
}

export async function execute(invocation: Invocation<Options>): Promise<ExitCode> {
  const { args, options, output, signal } = invocation;
  const [argument] = args;
  const workspace = await invocation.workspace();
  const service = await workspace.sql();
  const db = options.db === undefined ? undefined : fileFrom(workspace.root, options.db);
  const files = importsFrom(workspace.root, options);
  const settings: QueryOptions = { ...limitsFrom(options), ...observerOf(invocation) };
  if (argument === undefined && db && files.length > 0) {
    return importIntoDatabase(output, service.connect({ db }), files, settings);
  }
  if (argument === undefined && process.stdin.isTTY) {
    throw new UsageError('There is no SQL to run.', 'Give statements, a .sql file or a .sqlnb notebook.');
  }

  const input = await readSqlInput(workspace.root, argument ?? '-', signal);
  const connection = service.connect({ db: db ?? input.db, brief: true });
  settings.imports = [...input.imports, ...files];
  const onFormatError = (error: ErrorInfo) =>
    output.log({ level: 'error', message: errorLine(error, workspace.root) });
  const exitCode =
    output.json || options.format === 'table'
      ? await print(
          output,
          await query(connection, input.cells, settings, output.json ? undefined : onFormatError),
        )
      : await stream(output, options.format, connection, input.cells, settings);
  const { file } = connection;
  if (exitCode === EXIT.ok && db && file && !fs.existsSync(file))
    output.warn(`There is no database ${file}, so this ran on an empty one. ${adviceForMissing(file)}`);
  return exitCode;
}
