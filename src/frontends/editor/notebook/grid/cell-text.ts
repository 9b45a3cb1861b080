import { GRID_LIMITS, type GridValue, type StoredValue } from '../../../../protocol/grid';
import type { Page, SqlValue } from '../../../../model/sql';
import { defused } from '../../../../sql/export/csv';
import { plainText } from '../../../../sql/export/row-formatter';

const hexOf = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex');

/** `wholeLength` is given for a value that was cut. */
function gridValue(value: SqlValue, wholeLength: number | undefined): StoredValue {
  if (value === null) return null;
  if (typeof value === 'string') return wholeLength === undefined ? value : `${value}…`;
  if (typeof value === 'object')
    return { hex: hexOf(value.subarray(0, GRID_LIMITS.shownBytes)), bytes: wholeLength ?? value.length };
  return typeof value === 'bigint' || !Number.isFinite(value) ? { digits: String(value) } : value;
}

export function gridRows({
  rows,
  cut,
  formatted = [],
}: Pick<Page, 'rows' | 'cut' | 'formatted'>): GridValue[][] {
  const lengths = new Map(cut.map(([row, column, length]) => [`${row} ${column}`, length]));
  const texts = new Map(formatted.map(([row, column, text]) => [`${row} ${column}`, text]));
  return rows.map((values, row) =>
    values.map((value, column) => {
      const stored = gridValue(value, lengths.get(`${row} ${column}`));
      const text = texts.get(`${row} ${column}`)?.slice(0, GRID_LIMITS.shownCharacters);
      return text === undefined ? stored : { text, stored };
    }),
  );
}

/** All of a value. NULL is no text. */
export function wholeText(value: SqlValue): string {
  return value === null ? '' : plainText(value);
}

function spreadsheetField(value: SqlValue): string {
  const text = typeof value === 'string' ? defused(value) : wholeText(value);
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One value is copied as it is. Several are tab-separated, and paste into a spreadsheet with no formula. */
export function clipboardText(rows: SqlValue[][]): string {
  if (rows.length === 1 && rows[0]?.length === 1) return wholeText(rows[0][0] ?? null);
  return rows.map((row) => row.map(spreadsheetField).join('\t')).join('\n');
}

/** A value of the grid, for a place that has only plain text. */
export function briefText(value: GridValue): string {
  if (value === null) return 'NULL';
  if (typeof value !== 'object') return String(value);
  if ('text' in value) return value.text;
  return 'digits' in value ? value.digits : `x'${value.hex}${value.hex.length < value.bytes * 2 ? '…' : ''}'`;
}
