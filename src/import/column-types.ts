import { ColumnSurvey, booleanOf, type CellExample } from './column-survey';
import { digitsOf, plainNumber, storedNumber, type DecimalMark } from './numbers';
import { DataFault, quoted, type ColumnType, type ImportedValue } from './table';

export interface TextTable {
  names: string[];
  /** Texts and nulls. They are replaced in place, so that a large file is held only once. */
  rows: ImportedValue[][];
  lines: number[];
  /** The positions of the columns that stay as typed. */
  asText: Set<number>;
  separator: string;
  decimal?: DecimalMark;
  detected: string[];
}

interface Reading {
  type: ColumnType;
  convert?(text: string): ImportedValue;
}

const seen = ({ text, line }: CellExample): string => `${quoted(text)} on line ${line}`;

/** Why a column that holds numbers can't be a column of numbers. */
function obstacleIn(survey: ColumnSurvey, decimal?: DecimalMark): string | undefined {
  const { '.': point, ',': comma } = survey.needs;
  if (survey.firstOther) return seen(survey.firstOther);
  if (survey.booleans) return 'true or false among its numbers';
  const stray = decimal && (decimal === '.' ? comma : point);
  if (stray) return `${seen(stray)}, which is no number with --decimal ${decimal}`;
  if (survey.bareExponent && !survey.hasClearReal) return `${seen(survey.bareExponent)}, which may be a code`;
  if (survey.tooLong) return `${seen(survey.tooLong)}, which a number would round`;
  if (point && comma) return `both ${seen(point)} and ${seen(comma)}`;
  if (survey.currencies.size > 1) return `amounts in ${[...survey.currencies].join(' and ')}`;
  if (survey.hasBigInteger && survey.hasFraction[comma ? ',' : '.'])
    return 'fractions beside very long integers';
  return undefined;
}

function markOf(name: string, survey: ColumnSurvey, fileMarks: DecimalMark[], table: TextTable): DecimalMark {
  const { needs, ambiguous } = survey;
  if (needs[',']) return ',';
  if (needs['.'] || !ambiguous) return '.';
  if (table.decimal) return table.decimal;
  const { text, line } = ambiguous;
  // 1.234 is the standard spelling, and only in doubt where the file uses decimal commas elsewhere.
  if (text.includes('.') && table.separator === ',') return '.';
  if (fileMarks.length === 1 && fileMarks[0]) return fileMarks[0];
  if (table.separator === ',' || (text.includes('.') && table.separator !== ';')) return '.';
  throw new DataFault(
    `${quoted(text)} in column ${quoted(name)} could be ${plainNumber(text, '.')} or ${plainNumber(text, ',')}.`,
    'Say which with --decimal . or --decimal , (the mark before decimals), or keep the column with --text.',
    line,
  );
}

/** How many decimals a value has that could be a version or a clause, else 0. Databases pad longer fractions. */
function labelDecimals(text: ImportedValue | undefined, mark: DecimalMark): number {
  if (typeof text !== 'string' || !text.includes(mark) || !/^[\d.,]+$/.test(text)) return 0;
  const decimals = text.length - text.indexOf(mark) - 1;
  return decimals > 6 ? 0 : decimals;
}

function decimalsVary({ rows }: TextTable, column: number, mark: DecimalMark): boolean {
  const counts = new Set([0]);
  return rows.some((row) => counts.add(labelDecimals(row[column], mark)).size > 2);
}

/** Two values that would be one number, though `identityOf` tells them apart. It may pass over a value. */
function mergedIn(
  { rows, lines }: TextTable,
  column: number,
  mark: DecimalMark,
  identityOf: (text: string, plain: string) => string | undefined,
): string | undefined {
  const firsts = new Map<number, string>();
  for (const [index, row] of rows.entries()) {
    const text = String(row[column] ?? '');
    const plain = plainNumber(text, mark);
    const identity = plain && identityOf(text, plain);
    if (!identity) continue;
    const first = firsts.get(Number(plain));
    if (first === undefined) firsts.set(Number(plain), text);
    else if (first !== text && identityOf(first, plainNumber(first, mark) ?? '') !== identity)
      return `both ${quoted(first)} and ${seen({ text, line: lines[index] ?? 0 })}, which would be one number`;
  }
  return undefined;
}

function readingOf(
  column: number,
  survey: ColumnSurvey,
  fileMarks: DecimalMark[],
  table: TextTable,
): Reading {
  const name = table.names[column] ?? '';
  const note = (text: string): unknown => table.detected.push(`column ${quoted(name)} ${text}`);
  const noteMissing = (): unknown =>
    survey.firstMissing && note(`has NULL for ${quoted(survey.firstMissing.text)}`);
  if (survey.booleans && !survey.numbers && !survey.others) {
    note('has 1 and 0 for true and false');
    noteMissing();
    return { type: 'INTEGER', convert: (text) => booleanOf(text) ?? null };
  }
  if (!survey.numbers) return { type: 'TEXT' };
  const obstacle = obstacleIn(survey, table.decimal);
  if (obstacle) {
    if (survey.numbers >= survey.others) note(`stays text: it has ${obstacle}`);
    return { type: 'TEXT' };
  }
  const mark = markOf(name, survey, fileMarks, table);
  const lostZero = survey.trailingZero && decimalsVary(table, column, mark) ? survey.trailingZero : undefined;
  const merged =
    (lostZero && mergedIn(table, column, mark, (text) => (labelDecimals(text, mark) ? text : undefined))) ??
    (survey.tooPrecise && mergedIn(table, column, mark, (_, plain) => digitsOf(plain)));
  if (merged) {
    note(`stays text: it has ${merged}`);
    return { type: 'TEXT' };
  }
  if (lostZero)
    note(`loses the last zero of ${seen(lostZero)} (--text keeps versions and the like as typed)`);
  if (survey.tooPrecise) note(`rounds the last digits of ${seen(survey.tooPrecise)} (--text keeps them)`);
  if (mark === ',') note(survey.hasFraction[','] ? 'has decimal commas' : 'has points between thousands');
  else if (survey.ambiguous?.text.includes(','))
    note(`has commas between thousands${table.decimal ? '' : ' (--decimal , reads them as decimals)'}`);
  if (survey.signedOrSpaced)
    note(`has numbers written like ${quoted(survey.signedOrSpaced)} (--text keeps them so)`);
  if (survey.debit) note(`has negative numbers written like ${quoted(survey.debit)}`);
  for (const currency of survey.currencies) note(`has amounts in ${currency}`);
  noteMissing();
  return {
    type: survey.hasFraction[mark] ? 'REAL' : 'INTEGER',
    convert(text) {
      // All else in the column is empty, or says that the value is missing.
      const plain = plainNumber(text, mark);
      return plain === undefined ? null : (storedNumber(plain) ?? null);
    },
  };
}

/** Gives each column the type that all its values fit, and converts them. */
export function typeColumns(table: TextTable): { name: string; type: ColumnType }[] {
  const { names, rows, lines, asText } = table;
  const surveys = names.map(() => new ColumnSurvey());
  surveys.forEach((survey, column) => {
    if (asText.has(column)) return;
    for (let index = 0; index < rows.length && !survey.isSettled; index++) {
      const text = rows[index]![column];
      if (text && typeof text === 'string') survey.add(text, lines[index] ?? 0);
    }
  });
  const numeric = surveys.filter((survey) => !obstacleIn(survey));
  const fileMarks = (['.', ','] as const).filter((mark) => numeric.some(({ needs }) => needs[mark]));
  const columns = surveys.map((survey, column) => ({
    name: names[column] ?? '',
    ...readingOf(column, survey, fileMarks, table),
  }));
  columns.forEach(({ convert }, column) => {
    if (!convert) return;
    for (const row of rows) {
      const text = row[column];
      if (typeof text === 'string') row[column] = convert(text);
    }
  });
  return columns.map(({ name, type }) => ({ name, type }));
}
