import { isMissing } from './column-survey';
import { isDate } from './dates';
import { isNumeric, plainNumber } from './numbers';
import type { TextRecord } from './records';
import { commonest } from './separator';

const MOST_TITLE_ROWS = 30;

export interface TableStart {
  /** The header, or else the first row. */
  record: TextRecord;
  hasHeader: boolean;
  /** The header holds numbers, so it could be a row. */
  isInDoubt?: boolean;
}

type Kind = 'number' | 'date' | 'address' | 'word';

const filledIn = ({ fields }: TextRecord): string[] => fields.filter((field): field is string => !!field);
const isComment = ({ fields }: TextRecord): boolean => /^(?:#|\/\/) ./.test(fields[0] ?? '');
const isYear = (text: string): boolean => /^(?:19|20)\d\d$/.test(text);
const valuesIn = (records: TextRecord[], column: number): string[] =>
  records.flatMap(({ fields }) => fields[column] || []).filter((text) => !isMissing(text));

function kindOf(text: string): Kind {
  if (isNumeric(text)) return 'number';
  if (isDate(text)) return 'date';
  return /^[^\s@]+@[^\s@]+\.\w+$|^https?:\/\//.test(text) ? 'address' : 'word';
}

/** For each column whose values below a record are all numbers, dates or addresses: whether the record differs. */
function contrasts({ fields }: TextRecord, below: TextRecord[]): boolean[] {
  return fields.flatMap((field, column) => {
    if (!field || isMissing(field)) return [];
    const [kind = 'word', ...others] = new Set(valuesIn(below, column).map(kindOf));
    return kind === 'word' || others.length > 0 ? [] : kindOf(field) !== kind;
  });
}

/** Without the notes beside the table: what stands in few rows, beyond an empty column. */
function withoutSideNotes(records: TextRecord[]): TextRecord[] {
  const uses: number[] = [];
  for (const { fields } of records)
    fields.forEach((field, column) => (uses[column] = (uses[column] ?? 0) + (field ? 1 : 0)));
  const gap = uses.indexOf(0, uses.findLastIndex((count) => count * 2 > records.length) + 1);
  return gap <= 0 ? records : records.map(({ fields, line }) => ({ fields: fields.slice(0, gap), line }));
}

/** How many values a row of the table usually has. */
function usualCount(records: TextRecord[]): number {
  const counts = records.map((record) => filledIn(record).length);
  const start = counts.findIndex((count) => count > 1);
  const body = counts.slice(Math.max(0, start));
  const several = body.filter((count) => count > 1);
  return several.length * 2 >= body.length ? commonest(several).value : 1;
}

/** Whether the first of these records is so clearly a header that the shorter rows above it can't be the table's. */
function isHeaderUnder(above: TextRecord[], [record, ...below]: TextRecord[]): boolean {
  if (!record || below.length === 0) return false;
  const names = filledIn(record);
  const differs = contrasts(record, below);
  const areNames =
    names.every((name) => kindOf(name) === 'word' || isYear(name)) && new Set(names).size === names.length;
  if (!areNames || (differs.includes(false) && !names.some(isYear))) return false;
  const isApart = record.line > (above.at(-1)?.line ?? 0) + 1;
  const areShorter = above.every(({ fields }) => fields.length < record.fields.length);
  if (!differs.includes(true)) {
    // Among words alone, only the layout tells: a gap after rows of another shape.
    return (
      isApart && (areShorter || (above.length === 1 && above.every((row) => filledIn(row).length === 1)))
    );
  }
  return isApart || areShorter || !above.some((row) => contrasts(row, below).includes(false));
}

/** How many records lead the file without being the table's: titles, comments, the upper row of a double header. */
function titleCount(records: TextRecord[]): number {
  const usual = usualCount(records);
  const length = commonest(records.map(({ fields }) => fields.length)).value;
  const isTitle = (record: TextRecord): boolean =>
    (record.fields.length === 1 && (length > 1 || usual > 1)) ||
    (filledIn(record).length <= 1 && usual > 2) ||
    (record.fields.length !== length && isComment(record));
  const leading = records.slice(0, MOST_TITLE_ROWS + 1);
  const firstOther = leading.findIndex((record) => !isTitle(record));
  const plain = Math.max(0, firstOther);
  const full = leading.findIndex((record, index) => index >= plain && filledIn(record).length >= usual);
  return full > plain && isHeaderUnder(records.slice(plain, full), records.slice(full)) ? full : plain;
}

/** Years, sizes and the like, which head columns though they are numbers. */
function isSeries(record: TextRecord, below: TextRecord[]): boolean {
  const start = record.fields.findIndex((field) => !!field && isNumeric(field));
  const texts = filledIn({ ...record, fields: record.fields.slice(start) });
  if (start < 0 || !texts.every(isNumeric) || new Set(texts).size < texts.length) return false;
  const [first = 0, ...rest] = texts.map((text) => Number(plainNumber(text, '.') ?? plainNumber(text, ',')));
  const step = (rest[0] ?? first) - first;
  const risesEvenly =
    rest.length > 1 && step > 0 && rest.every((value, i) => Math.abs(value - first - step * (i + 1)) < 1e-9);
  const valuesBelow = valuesIn(below, start);
  if (texts.every(isYear) && !valuesBelow.some(isYear)) return true;
  // Without a label, only the numbers that pandas gives to columns without names.
  return risesEvenly && (start > 0 || (first === 0 && step === 1));
}

/** Where the table begins among a file's first records. Those before it are titles. */
export function findTop(sample: TextRecord[]): TableStart | undefined {
  const records = withoutSideNotes(sample);
  let index = titleCount(records);
  const [top, ...below] = records.slice(index);
  if (!top) return undefined;
  const at = (position: number): TextRecord => sample[position] ?? top;
  const differs = contrasts(top, below);
  if (differs.length === 0 || differs.includes(true)) return { record: at(index), hasHeader: true };
  if (isSeries(top, below)) return { record: at(index), hasHeader: true, isInDoubt: true };

  // What looked like titles belongs to the table, if it has the same shape and stands right on top of the data.
  const firstRow = index;
  const adjoins = (above: TextRecord, row: TextRecord): boolean =>
    above.fields.length === row.fields.length && above.line === row.line - 1;
  while (index > 0 && adjoins(at(index - 1), at(index))) index--;
  if (index < firstRow) return { record: at(index), hasHeader: true };

  // With no header to end the titles, a short row that fits the columns is data.
  const fits = (row: TextRecord): boolean =>
    !isComment(row) && !contrasts(row, [top, ...below]).includes(true);
  while (index > 0 && fits(at(index - 1))) index--;
  return { record: at(index), hasHeader: false };
}
