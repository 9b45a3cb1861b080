import fs from 'node:fs';
import { ToolcribError } from '../../../base/errors';
import { adviceForMissing } from '../../../sql/missing-database';
import type { ExitCode, Invocation } from '../invocation';
import { callSettingsFrom, type CallOptions } from '../options';
import { printOutcome } from '../outcome';
import { fileFrom } from '../sql-input';

type Options = CallOptions & { db: string; table: string; row: string[] };

export async function execute(invocation: Invocation<Options>): Promise<ExitCode> {
  const { args, options, output } = invocation;
  const workspace = await invocation.workspace();
  const db = fileFrom(workspace.root, options.db);
  if (!fs.existsSync(db))
    throw new ToolcribError('NOT_FOUND', `There is no database ${db}.`, { hint: adviceForMissing(db) });
  const connection = (await workspace.sql()).connect({ db });
  const rows = { table: options.table, rowIds: options.row };
  const settings = callSettingsFrom(invocation, workspace.root);
  return printOutcome(output, await connection.runAction(invocation.target(args[0] ?? ''), rows, settings));
}
