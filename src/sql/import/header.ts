import { isNumeric } from './numbers';
import type { TextRecord } from './records';
import { commonest } from './separator';

const MOST_TITLE_ROWS = 30;

const filledIn = ({ fields }: TextRecord): string[] => fields.filter((field) => field !== null);
const extentOf = ({ fields }: TextRecord): number => fields.findLastIndex((field) => field !== null) + 1;
const isComment = ({ fields }: TextRecord): boolean => /^(?:#|\/\/) ./.test(fields[0] ?? '');

/** Years and a count from 0 or 1 head columns. Other numbers are data. */
function holdsData(record: TextRecord): boolean {
  const numbers = filledIn(record).filter(isNumeric);
  const areYears = numbers.every((text) => /^(?:19|20)\d\d$/.test(text));
  const first = Number(numbers[0]);
  const isCount = numbers.length > 2 && first <= 1 && numbers.every((text, i) => Number(text) === first + i);
  return !areYears && !isCount;
}

/** For each column that holds only numbers below a record, whether the record has a word there. */
function wordsAboveNumbers([first, ...rest]: TextRecord[]): boolean[] {
  return (first?.fields ?? []).flatMap((field, column) => {
    const below = rest.flatMap(({ fields }) => fields[column] ?? []);
    return field !== null && below.length > 0 && below.every(isNumeric) ? !isNumeric(field) : [];
  });
}

/** How many records stand above the table: titles, notes, comments, and the upper row of a double header. */
function titleCount(records: TextRecord[]): number {
  const length = commonest(records.map(({ fields }) => fields.length).filter((count) => count > 1)).value;
  const width = Math.max(1, ...records.filter(({ fields }) => fields.length === length).map(extentOf));
  const isPlainTitle = (record: TextRecord): boolean =>
    (record.fields.length === 1 && width > 1) ||
    (filledIn(record).length === 1 && width > 2) ||
    (record.fields.length !== length && isComment(record));

  const top = records.slice(0, MOST_TITLE_ROWS);
  const full = top.findIndex((record) => !isPlainTitle(record) && extentOf(record) >= width);
  const candidate = top[full];
  if (!candidate)
    return Math.max(
      0,
      top.findIndex((record) => !isPlainTitle(record)),
    );

  // A narrow record further up is a title too, unless it is a header whose last names are empty.
  const above = top.slice(0, full).findIndex((record) => !isPlainTitle(record));
  const narrow = top[above];
  if (!narrow) return full;
  const isApart = candidate.line - narrow.line > full - above;
  const isSlight = filledIn(narrow).length * 2 <= width;
  const words = wordsAboveNumbers(records.slice(full));
  const headsNumbers = words.length > 0 && words.every(Boolean);
  return !holdsData(candidate) && (isApart || isSlight || headsNumbers || holdsData(narrow)) ? full : above;
}

/** Where the table begins among a file's first records, and whether with a header. */
export function findTop(records: TextRecord[]): { titles: number; top?: TextRecord; hasHeader: boolean } {
  const titles = titleCount(records);
  const top = records[titles];
  const words = wordsAboveNumbers(records.slice(titles));
  const isData = top !== undefined && holdsData(top) && words.length > 0 && !words.includes(true);
  const above = records[titles - 1];
  // What looked like a title is a header with one name, if it stands right on top of the data.
  if (isData && above?.fields.length === top.fields.length && above.line === top.line - 1) {
    return { titles: titles - 1, top: above, hasHeader: true };
  }
  return { titles, top, hasHeader: !isData };
}
