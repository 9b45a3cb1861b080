import { isNumeric } from './numbers';
import type { TextRecord } from './records';
import { commonest } from './separator';

const filledIn = ({ fields }: TextRecord): string[] => fields.filter((field) => field !== null);
const extentOf = ({ fields }: TextRecord): number => fields.findLastIndex((field) => field !== null) + 1;

/** Years and a count from 0 or 1 head columns. Other numbers are data. */
function holdsData(record: TextRecord): boolean {
  const numbers = filledIn(record).filter(isNumeric);
  const areYears = numbers.every((text) => /^(?:19|20)\d\d$/.test(text));
  const first = Number(numbers[0]);
  const isCount = numbers.length > 2 && first <= 1 && numbers.every((text, i) => Number(text) === first + i);
  return !areYears && !isCount;
}

/** How many records stand above the table: titles, notes and comments. */
function titleCount(records: TextRecord[]): number {
  const length = commonest(records.map(({ fields }) => fields.length).filter((count) => count > 1)).value;
  const extents = records.filter(({ fields }) => fields.length === length).map(extentOf);
  const width = Math.max(1, ...extents);
  const isComment = ({ fields }: TextRecord): boolean => /^(?:#|\/\/) ./.test(fields[0] ?? '');
  const isNarrow = (record: TextRecord): boolean =>
    extentOf(record) < width ||
    (filledIn(record).length === 1 && width > 2) ||
    (record.fields.length !== length && isComment(record));

  const top = records.slice(0, 30);
  const firstFull = top.findIndex((record) => !isNarrow(record));
  // The header is the first full record, or a narrow one above it whose last names are empty.
  for (let index = 0; index < firstFull; index++) {
    const [record, next, full] = [top[index], top[index + 1], top[firstFull]];
    if (!record || !next || !full) break;
    const filled = filledIn(record).length;
    const isApart = top.slice(index + 1, firstFull + 1).some(({ line }, i) => line > record.line + i + 1);
    const isSlight = filled === 1 || filled * 2 <= width;
    const isPlainTitle = isComment(record) || record.fields.length === 1 || (filled === 1 && width > 2);
    const headerFollows = next !== full || !holdsData(full);
    if (!isPlainTitle && !holdsData(record) && !(headerFollows && (isApart || isSlight))) return index;
    if (!isPlainTitle && next === full && !headerFollows) return index;
  }
  return Math.max(0, firstFull);
}

/** Whether the first record is of the same kind as the rest: a number above every column of numbers. */
function lacksHeader([first, ...rest]: TextRecord[]): boolean {
  if (!first || rest.length === 0 || !holdsData(first)) return false;
  return first.fields.every((field, index) => {
    const below = rest.flatMap(({ fields }) => fields[index] ?? []);
    return field === null || below.length === 0 || isNumeric(field) || !below.every(isNumeric);
  });
}

/** Where the table begins among a file's first records, and whether with a header. */
export function findTop(records: TextRecord[]): { titles: number; top?: TextRecord; hasHeader: boolean } {
  const titles = titleCount(records);
  return { titles, top: records[titles], hasHeader: !lacksHeader(records.slice(titles)) };
}
