import { isNumeric, plainNumber } from './numbers';
import type { TextRecord } from './records';

type Fields = TextRecord['fields'];

const TOTAL_LABEL = /^(?:(?:grand )?totals?|totale|sum|summe|gesamt|合计|总计)\s*[:：]?$/i;
const RULE = /^:?-+:?$/;

/** Whether the row under the header holds units or a rule, and no data: words above numbers, and nothing else. */
export function isUnitsRow([first, ...rest]: Fields[]): boolean {
  if (!first || rest.length < 2) return false;
  const isAboveNumbers = (column: number): boolean => {
    const below = rest.flatMap((row) => row[column] ?? []);
    return below.length > 0 && below.every(isNumeric);
  };
  if (first.every((field) => field === null || (field.length > 2 && RULE.test(field)))) return true;
  const isUnit = (field: string): boolean => field.length <= 12 && !/^\W?\d|^#?n\/?a|^null$/i.test(field);
  return (
    first.length > 1 &&
    first.every(
      (field, column) => field === null || (isUnit(field) && !isNumeric(field) && isAboveNumbers(column)),
    )
  );
}

export const isLabelledTotal = (row: Fields): boolean =>
  TOTAL_LABEL.test(row.find((field) => field !== null) ?? '');

/** Whether each number of the last row is the sum of its column, as far as rounding allows. */
export function addsUp(rows: Fields[]): boolean {
  const numbers = (rows.at(-1) ?? []).flatMap((field, column) =>
    field && isNumeric(field) ? { field, column } : [],
  );
  const isSum = (field: string, column: number, mark: '.' | ','): boolean => {
    const valueOf = (text?: string | null): number => Number(plainNumber(text ?? '', mark) ?? 0);
    const total = valueOf(field);
    const sum = rows.reduce((subtotal, row) => subtotal + valueOf(row[column]), -total);
    return plainNumber(field, mark) !== undefined && Math.abs(sum - total) <= 0.011 + Math.abs(total) * 1e-6;
  };
  return (
    rows.length > 2 &&
    numbers.length > 0 &&
    numbers.every(({ field, column }) => isSum(field, column, '.') || isSum(field, column, ','))
  );
}
