import { isMissing } from './column-survey';
import { isDate } from './dates';
import { isNumeric, plainNumber } from './numbers';
import type { TextRecord } from './records';
import type { SkippedRow } from './table';

type Fields = TextRecord['fields'];

/** A row below the header that looks like no data. */
export interface NonDataRow {
  index: number;
  reason: SkippedRow['reason'];
  /** Why it could be data after all. */
  doubt?: string;
}

const SAMPLE_ROWS = 200;
const TOTAL_LABEL = /^(?:(?:grand )?totals?|totale|sum|summe|gesamt|合计|总计)\s*[:：]?$/i;
const RULE = /^:?-{3,}:?$|^:-+:?$|^-+:$/;
const UNIT = [
  '[kMGTmcdnµμu]?(?:m|g|s|l|L|W|Wh|V|A|Ah|J|N|Pa|Hz|B|bar|mol|cal|Ω)|hPa|[KMG]i?B|K|t|h|hrs?|min|sec|d|yrs?|ha',
  '°[CF]?|deg ?[CF]?|℃|%|‰|ppm|ppb|rpm|dB|psi|mmHg|mph|kph|in|ft|yd|mi|lbs?|oz|gal|pcs?|ea|units?|count',
  '(?:second|minute|hour|day|week|month|year|meter|metre|gram|piece|degree)s?|percent',
  '[$€£¥￥₹]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|[万亿]?[元个件人吨米]|千克|公斤',
].join('|');
/** Such as kg, [m/s²] or (EUR). */
const UNITS = new RegExp(`^[[(]?(?:${UNIT})(?:\\^?[23²³])?(?:[/·*](?:${UNIT})(?:\\^?[23²³])?)*[\\])]?$`);

/** Whether all that the rows have in a column, and they have something, passes the test. */
function holdsOnly(rows: Fields[], column: number, test: (text: string) => boolean): boolean {
  const values = rows.flatMap((row) => row[column] || []).filter((text) => !isMissing(text));
  return values.length > 0 && values.every(test);
}

/** Units above numbers, and nothing else. */
function isUnitsRow([first = [], ...rest]: Fields[]): boolean {
  const isUnit = (field: string, column: number): boolean =>
    UNITS.test(field) && holdsOnly(rest, column, isNumeric);
  // A dash stands under a column that has no unit.
  const units = first.map((field) => (field && !/^[[(]?(?:[-–—]+|n\/a)[\])]?$/i.test(field) ? field : null));
  return (
    units.length > 1 && units.some(Boolean) && units.every((field, column) => !field || isUnit(field, column))
  );
}

/** Whether each number of the last row is the sum of its column, as far as rounding allows. */
function addsUp(rows: Fields[]): boolean {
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

const repeats = (header: Fields, row: Fields): boolean =>
  header.every((name, column) => name === row[column]);

function repeatsOf(header: Fields, rows: Fields[], others: Fields[]): NonDataRow[] {
  const isValue = (text: string): boolean => isNumeric(text) || isDate(text);
  const isOutOfPlace = header.some(
    (name, column) => name && !isValue(name) && holdsOnly(others, column, isValue),
  );
  const doubt = isOutOfPlace ? undefined : 'it repeats the header, but could be data';
  const found: NonDataRow[] = [];
  rows.forEach((row, index) => repeats(header, row) && found.push({ index, reason: 'header', doubt }));
  return found;
}

/** The units or the rule under the header, its repeats, and the totals. */
export function nonDataRowsOf(rows: Fields[], header: Fields | undefined): NonDataRow[] {
  const found: NonDataRow[] = [];
  const [first = []] = rows;
  const sample = rows
    .slice(0, SAMPLE_ROWS)
    .filter((row, index) => index === 0 || !header || !repeats(header, row));
  if (header && first.some(Boolean) && first.every((field, i) => (field ? RULE.test(field) : !header[i])))
    found.push({ index: 0, reason: 'rule' });
  else if (header && isUnitsRow(sample)) found.push({ index: 0, reason: 'units' });
  const data = sample.slice(found.length > 0 || (header && repeats(header, first)) ? 1 : 0);
  if (TOTAL_LABEL.test(rows.at(-1)?.find(Boolean) ?? '')) {
    const doubt = addsUp(rows) ? undefined : 'it is labelled a total, but is not the sum';
    found.push({ index: rows.length - 1, reason: 'totals', doubt });
  }
  return header ? found.concat(repeatsOf(header, rows, data)) : found;
}
