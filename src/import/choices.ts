import { ToolcribError } from '../base/errors';

export const DATE_ORDERS = ['auto', 'dmy', 'mdy'] as const;

/** The user's overrides for what an import would otherwise detect. */
export interface ImportChoices {
  /** For a file without a byte-order mark. */
  encoding?: string;
  /** The line of the header, from 1. The lines above it are skipped, and all rows below it are kept. */
  header?: number | 'none';
  decimal?: '.' | ',';
  /** Columns that stay as typed. */
  text?: string[];
  /** Converts dates to ISO. `auto` fails where day and month are in doubt. By default dates stay as typed. */
  dates?: (typeof DATE_ORDERS)[number];
  /** Only notes a `text` column that the file lacks, for a list that several files share. */
  textIsShared?: boolean;
}

/** Choices come from JavaScript callers and from notebook text, so their types are checked here. */
export function checkChoices({ encoding, header, decimal, text, dates }: ImportChoices): void {
  const rules: [string, unknown, boolean, string][] = [
    ['encoding', encoding, typeof encoding === 'string', 'a name, such as windows-1252'],
    [
      'header',
      header,
      header === 'none' || (Number.isInteger(header) && Number(header) > 0),
      'a line number from 1, or none',
    ],
    ['decimal', decimal, decimal === '.' || decimal === ',', 'a point or a comma'],
    [
      'text',
      text,
      Array.isArray(text) && text.every((name) => typeof name === 'string'),
      'a list of column names',
    ],
    ['dates', dates, DATE_ORDERS.some((order) => order === dates), 'auto, dmy or mdy'],
  ];
  for (const [name, value, isValid, expected] of rules) {
    if (value === undefined || isValid) continue;
    throw new ToolcribError('INVALID_PARAMS', `An import's ${name} cannot be ${JSON.stringify(value)}.`, {
      hint: `Give ${expected}.`,
    });
  }
}

/** A header's line as it was typed. `checkChoices` refuses what is neither a number nor `none`. */
export const headerFrom = (typed: string): ImportChoices['header'] =>
  /^\d+$/.test(typed) ? Number(typed) : (typed as 'none');
