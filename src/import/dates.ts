import type { ImportChoices } from './choices';
import { isMissing, type CellExample } from './column-survey';
import { DataFault, quoted, type TableContent } from './table';

type Order = 'dmy' | 'mdy';

/** The ISO spelling under each order that gives a real day. They differ only for dates such as 01/02/2024. */
type Readings = Partial<Record<Order, string>> & { hasShortYear: boolean };

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const TIME =
  /(?:,? |T)(\d\d?):([0-5]\d)(:[0-5]\d(?:\.\d+)?)?(?:\s?([ap])\.?m\.?)?(?: ?(Z|UTC|GMT|[-+]\d\d:?\d\d))?$/i;
const ISO = /^\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?$/;
const SHAPES = [
  /^(?<first>\d\d?)([-/.])(?<second>\d\d?)\2(?<year>\d{4})$/,
  /^(?<first>\d\d?)([-/])(?<second>\d\d?)\2(?<year>\d\d)$/,
  // Unpadded, this would be a version such as 1.2.10.
  /^(?<first>\d\d)\.(?<second>\d\d)\.(?<year>\d\d)$/,
  /^(?<year>\d{4})[-/.年](?<month>\d\d?)[-/.月](?<day>\d\d?)日?$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,9})\.?,?[-/ ]?(?<year>\d{4}|\d\d)$/i,
  /^(?<month>[a-z]{3,9})\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?<year>\d{4})$/i,
];

const padded = (number: number): string => String(number).padStart(2, '0');

function isoTime([, hours, minutes, seconds = '', half, zone = '']: RegExpExecArray): string | undefined {
  if (Number(hours) > (half ? 12 : 23)) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const offset = /^[a-z]/i.test(zone) ? 'Z' : zone.replace(/(\d\d)(\d\d)/, '$1:$2');
  return ` ${padded(hour)}:${minutes}${seconds}${offset}`;
}

function readingsOf(text: string): Readings | undefined {
  if (text.length < 6 || text.length > 50) return undefined;
  const bare = text.trim().replace(WEEKDAY, '');
  const clock = TIME.exec(bare);
  const time = clock ? isoTime(clock) : '';
  const date = bare.slice(0, clock?.index);
  const parts = SHAPES.find((shape) => shape.test(date))?.exec(date)?.groups;
  if (!parts || time === undefined) return undefined;
  const hasShortYear = parts.year?.length === 2;
  const year = Number(parts.year) + (!hasShortYear ? 0 : Number(parts.year) < 50 ? 2000 : 1900);
  const iso = (dayText = '', monthText = ''): string | undefined => {
    const day = Number(dayText);
    const month =
      Number(monthText) || MONTHS.findIndex((name) => name.startsWith(monthText.toLowerCase())) + 1;
    const isMonth = year >= 1000 && month >= 1 && month <= 12;
    const isReal = isMonth && new Date(Date.UTC(year, month - 1, day)).getUTCDate() === day;
    return isReal ? `${year}-${padded(month)}-${padded(day)}${time}` : undefined;
  };
  const dmy = iso(parts.day ?? parts.first, parts.month ?? parts.second);
  const mdy = parts.day ? dmy : iso(parts.second, parts.first);
  return (dmy ?? mdy) ? { dmy, mdy, hasShortYear } : undefined;
}

export const isDate = (text: string): boolean => ISO.test(text) || readingsOf(text) !== undefined;

/** The first value of each sort in a column of text. */
type DateExamples = Partial<
  Record<Order | 'date' | 'ambiguous' | 'shortYear' | 'missing' | 'other', CellExample>
>;

/** Nothing for a column that is not mostly dates, or whose dates are all ISO. */
function surveyDates({ rows, lines }: TableContent, column: number): DateExamples | undefined {
  const first: DateExamples = {};
  let lead = 0;
  for (let index = 0; index < rows.length; index++) {
    const text = rows[index]![column];
    if (typeof text !== 'string' || text === '') continue;
    if (ISO.test(text)) {
      lead++;
      continue;
    }
    const example = { text, line: lines?.[index] ?? 0 };
    const readings = readingsOf(text);
    if (readings) {
      lead++;
      first.date ??= example;
      if (readings.hasShortYear) first.shortYear ??= example;
      if (!readings.mdy) first.dmy ??= example;
      else if (!readings.dmy) first.mdy ??= example;
      else if (readings.dmy !== readings.mdy) first.ambiguous ??= example;
    } else if (isMissing(text)) {
      first.missing ??= example;
    } else {
      first.other ??= example;
      if (--lead < -100) return undefined;
    }
  }
  return first.date && lead >= 0 ? first : undefined;
}

function orderOf(name: string, first: DateExamples, choice: NonNullable<ImportChoices['dates']>): Order {
  const fault = ({ text, line }: CellExample, problem: string, hint: string): DataFault =>
    new DataFault(
      `${quoted(text)} in column ${quoted(name)} ${problem}.`,
      `${hint}, or keep the column as typed with --text.`,
      line,
    );
  if (choice !== 'auto') {
    const other = choice === 'dmy' ? 'mdy' : 'dmy';
    if (first[other]) throw fault(first[other], `is no date in the order ${choice}`, `Use --dates ${other}`);
    return choice;
  }
  if (first.dmy && first.mdy) {
    const problem = `has the month first, but ${quoted(first.dmy.text)} the day`;
    throw fault(first.mdy, problem, 'Correct one of them');
  }
  if (first.dmy || first.mdy || !first.ambiguous) return first.mdy ? 'mdy' : 'dmy';
  const { dmy, mdy } = readingsOf(first.ambiguous.text) ?? {};
  const hint = 'Say which with --dates dmy (day first) or --dates mdy';
  throw fault(first.ambiguous, `could be ${dmy} or ${mdy}`, hint);
}

/** Converts a column's dates to ISO in place if asked to, and else names the column in the report. */
export function convertDates(table: TableContent, column: number, choice: ImportChoices['dates']): void {
  const first = surveyDates(table, column);
  if (!first?.date) return;
  const name = table.columns[column]?.name ?? '';
  const note = (text: string): unknown => table.detected.push(`column ${quoted(name)} ${text}`);
  const dates = `dates such as ${quoted(first.date.text)}`;
  if (first.other) return void note(`keeps ${dates} as typed: ${quoted(first.other.text)} is no date`);
  if (!choice) return void note(`keeps ${dates} as typed, which --dates converts for sorting and date()`);

  const order = orderOf(name, first, choice);
  note(`has ${dates} converted to ISO (${readingsOf(first.date.text)?.[order]})`);
  if (first.shortYear) note('has two-digit years taken as 1950 to 2049');
  if (first.missing) note(`has NULL for ${quoted(first.missing.text)}`);
  for (const row of table.rows) {
    const text = row[column];
    if (typeof text === 'string' && !ISO.test(text)) row[column] = readingsOf(text)?.[order] ?? null;
  }
}
