import { UsageError, type ExitCode, type Invocation } from '../invocation';
import { callSettingsFrom, type CallOptions } from '../options';
import { printOutcome } from '../outcome';
import { existingDatabase } from '../sql-input';

type Options = CallOptions & { db: string; table: string; row?: string[]; where?: string };

export async function execute(invocation: Invocation<Options>): Promise<ExitCode> {
  const { args, options, output } = invocation;
  const { table, row: rowIds = [], where } = options;
  if (where === undefined && rowIds.length === 0)
    throw new UsageError(
      'The action needs --row or --where.',
      'Name the rows by their ids, or by a condition.',
    );
  const workspace = await invocation.workspace();
  const connection = (await workspace.sql()).connect({ db: existingDatabase(workspace.root, options.db) });
  const rows = where === undefined ? { table, rowIds } : { table, where };
  const settings = callSettingsFrom(invocation, workspace.root);
  return printOutcome(output, await connection.runAction(invocation.target(args[0] ?? ''), rows, settings));
}
