import type { SqlValue } from '../../../model/sql';
import type { SqlHostApi } from '../../../protocol/sql-guest';
import { toWire } from '../../../protocol/sql-values';
import type { HostLink } from '../host-link';
import { PAGE_BYTES, sizeOf } from './result';

/** Sends one statement's rows to the host whenever they fill a page, and waits until it has taken them. */
export class RowStream {
  sentRows = 0;
  private size = 0;
  private measured = 0;

  constructor(
    private readonly host: HostLink<SqlHostApi>,
    private readonly result: number,
    private readonly beforeFirst: () => void,
  ) {}

  /** For a new attempt at the statement. */
  reset(): void {
    this.size = this.measured = 0;
  }

  /** Ask after each row, with all the values that have not been sent. */
  isFull(values: SqlValue[]): boolean {
    for (; this.measured < values.length; this.measured++)
      this.size += sizeOf(values[this.measured] as SqlValue);
    return this.size >= PAGE_BYTES;
  }

  /** Empties `values`. */
  send(columns: string[], values: SqlValue[]): void {
    if (this.sentRows === 0) this.beforeFirst();
    const rows = { width: columns.length, values: values.map(toWire) };
    this.host.callSync('rows', { result: this.result, columns, rows });
    this.sentRows += values.length / columns.length;
    values.length = 0;
    this.reset();
  }
}
