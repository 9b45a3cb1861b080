import type { ArgumentOf, ResultOf } from '../../../protocol/rpc';
import type { SqlGuestApi } from '../../../protocol/sql-guest';
import { toWire } from '../../../protocol/sql-values';
import type { Executor } from './executor';
import type { RefusalListener, TableHooks } from './table-hooks';

type Audit = SqlGuestApi['audit'];

/** Shows each row of a table to a validator, as if it were being inserted. Throws a StatementError. */
export async function audit(
  hooks: TableHooks,
  executor: Executor,
  request: ArgumentOf<Audit>,
): Promise<ResultOf<Audit>> {
  const { key, table, idColumns, limit } = request;
  const refused: NonNullable<ResultOf<Audit>['refused']> = [];
  let refusedCount = 0;
  const note: RefusalListener = ({ message }, id) => {
    if (++refusedCount <= limit) refused.push({ id: id.map(toWire), message });
  };
  const { values } = await hooks.auditing({ key, table, extra: idColumns }, note, (sql) =>
    executor.execute(sql),
  );
  return { rowCount: values[0] as number, refusedCount, refused };
}
