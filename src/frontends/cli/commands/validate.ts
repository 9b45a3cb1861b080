import { counted } from '../../../base/words';
import type { Audit } from '../../../sql/connection';
import { columns } from '../columns';
import { EXIT, type ExitCode, type Invocation } from '../invocation';
import { limitsFrom, observerOf, type LimitOptions } from '../options';
import { printOutcome } from '../outcome';
import { existingDatabase } from '../sql-input';
import { oneLine } from '../text';

function report(audits: Audit[]): string {
  const rows = audits.flatMap(({ table, validator, refused }) =>
    refused.map(({ rowId, message }) => [table, rowId, validator, message]),
  );
  const totals = audits.map(({ table, validator, rowCount, refusedCount, refused }) => {
    const rest = refusedCount > refused.length ? `; the first ${refused.length} are listed` : '';
    return oneLine(`${validator} refuses ${refusedCount} of ${counted(rowCount, 'row')} of ${table}${rest}.`);
  });
  const list = rows.length > 0 ? [...columns([['table', 'row', 'validator', 'message'], ...rows]), ''] : [];
  return [...list, ...totals].join('\n') || 'No validator is for a table of this database.';
}

export async function execute(invocation: Invocation<LimitOptions & { db: string }>): Promise<ExitCode> {
  const { options, output } = invocation;
  const workspace = await invocation.workspace();
  const connection = (await workspace.sql()).connect({
    db: existingDatabase(workspace.root, options.db),
    brief: true,
  });
  const outcome = await connection.audit({ ...limitsFrom(options), ...observerOf(invocation) });
  const exitCode = printOutcome(output, outcome, report);
  return outcome.ok && outcome.value.some(({ refusedCount }) => refusedCount > 0) ? EXIT.failed : exitCode;
}
