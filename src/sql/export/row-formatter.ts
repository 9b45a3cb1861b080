import type { SqlValue } from '../../model/sql';

/** How one format spells a result, piece by piece. */
export interface RowFormatter {
  head: string;
  row(values: SqlValue[], index: number): string;
  tail(rowCount: number): string;
}

/** A blob is spelled as SQL spells it. So is infinity, in a way that JSON and spreadsheets can parse. */
export function plainText(value: Exclude<SqlValue, null>): string {
  if (value === Infinity) return '9e999';
  if (value === -Infinity) return '-9e999';
  // Written out, so large a REAL would read back as an integer, or as text.
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) return value.toExponential();
  if (typeof value !== 'object') return String(value);
  return `x'${Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('hex')}'`;
}
