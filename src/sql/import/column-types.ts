import { ColumnSurvey, isMissing, truthOf, type Sighting } from './column-survey';
import { plainNumber, storedNumber, type DecimalMark } from './numbers';
import { DataFault, isTimeToPause, quoted, type ColumnType, type ImportedValue, type Work } from './table';

export interface TextTable {
  names: string[];
  /** Texts and nulls. They are replaced in place, so that a large file is held only once. */
  rows: ImportedValue[][];
  lines: number[];
  separator: string;
  decimal?: DecimalMark;
  detected: string[];
}

interface Reading {
  type: ColumnType;
  convert?(text: string): ImportedValue;
}

const seen = ({ text, line }: Sighting): string => `${quoted(text)} on line ${line}`;

/** Why a column that holds numbers can't be a column of numbers. */
function obstacleIn(survey: ColumnSurvey): string | undefined {
  const { '.': point, ',': comma } = survey.needs;
  if (survey.firstOther) return seen(survey.firstOther);
  if (survey.truths) return 'true or false among its numbers';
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
  // 1.234 is the standard spelling, and only in doubt where the file has a habit of decimal commas.
  if (text.includes('.') && table.separator === ',') return '.';
  if (fileMarks.length === 1 && fileMarks[0]) return fileMarks[0];
  if (text.includes('.') && table.separator !== ';') return '.';
  const [mark, other] = text.includes('.') ? ['.', ','] : [',', '.'];
  const extended = (digits: string): string => text.replace(/[.,]\d{3}/, (group) => group + digits);
  throw new DataFault(
    `${quoted(text)} in column ${quoted(name)} could be ${plainNumber(text, '.')} or ${plainNumber(text, ',')}.`,
    `Write this one value as ${extended(`${other}0`)} if "${mark}" separates thousands, or as ${extended('0')} ` +
      'if it marks decimals. The rest of the column follows it.',
    line,
  );
}

function readingOf(name: string, survey: ColumnSurvey, fileMarks: DecimalMark[], table: TextTable): Reading {
  const note = (text: string): unknown => table.detected.push(`column ${quoted(name)} ${text}`);
  const noteMissing = (): unknown =>
    survey.firstMissing && note(`has NULL for ${quoted(survey.firstMissing.text)}`);
  if (survey.truths && !survey.numbers && !survey.others) {
    note('has 1 and 0 for true and false');
    noteMissing();
    return { type: 'INTEGER', convert: (text) => truthOf(text) ?? null };
  }
  if (!survey.numbers) return { type: 'TEXT' };
  const obstacle = obstacleIn(survey);
  if (obstacle) {
    if (survey.numbers >= survey.others) note(`stays text: it has ${obstacle}`);
    return { type: 'TEXT' };
  }
  const mark = markOf(name, survey, fileMarks, table);
  if (mark === ',') note(survey.hasFraction[','] ? 'has decimal commas' : 'has points between thousands');
  else if (survey.ambiguous?.text.includes(',')) note('has commas between thousands');
  if (survey.debit) note(`has negative numbers written like ${quoted(survey.debit)}`);
  for (const currency of survey.currencies) note(`has amounts in ${currency}`);
  noteMissing();
  return {
    type: survey.hasFraction[mark] ? 'REAL' : 'INTEGER',
    convert: (text) => (isMissing(text) ? null : (storedNumber(plainNumber(text, mark) ?? '') ?? null)),
  };
}

/** Gives each column the type that all its values fit, and converts them. */
export function* typeColumns(table: TextTable): Work<{ name: string; type: ColumnType }[]> {
  const { names, rows, lines } = table;
  const surveys = names.map(() => new ColumnSurvey());
  for (const [index, row] of rows.entries()) {
    surveys.forEach((survey, column) => {
      const text = row[column];
      if (typeof text === 'string' && !survey.isSettled) survey.add(text, lines[index] ?? 0);
    });
    if (isTimeToPause(index)) yield;
  }
  const numeric = surveys.filter((survey) => !obstacleIn(survey));
  const fileMarks = (['.', ','] as const).filter((mark) => numeric.some(({ needs }) => needs[mark]));
  const columns = surveys.map((survey, column) => {
    const name = names[column] ?? '';
    return { name, ...readingOf(name, survey, fileMarks, table) };
  });
  for (const [index, row] of rows.entries()) {
    columns.forEach(({ convert }, column) => {
      const text = row[column];
      if (convert && typeof text === 'string') row[column] = convert(text);
    });
    if (isTimeToPause(index)) yield;
  }
  return columns.map(({ name, type }) => ({ name, type }));
}
