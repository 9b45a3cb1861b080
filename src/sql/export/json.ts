import { distinctNames } from '../../import/names';
import type { SqlValue } from '../../model/sql';
import { plainText, type RowFormatter } from './row-formatter';

function literal(value: SqlValue): string {
  if (value === null || Number.isNaN(value)) return 'null';
  const text = plainText(value);
  return typeof value === 'number' || typeof value === 'bigint' ? text : JSON.stringify(text);
}

/** An array with one object on each line. Columns of one name get a number, so that no value is lost. */
export function jsonFormatter(columns: string[]): RowFormatter {
  const keys = distinctNames(columns, (name) => name).map((name) => JSON.stringify(name));
  return {
    head: '[',
    row: (values, index) =>
      `${index ? ',' : ''}\n  {${values.map((value, i) => `${keys[i]}: ${literal(value)}`).join(', ')}}`,
    tail: (rowCount) => (rowCount ? '\n]\n' : ']\n'),
  };
}
