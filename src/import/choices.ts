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

function check(name: string, value: unknown, isValid: boolean, expected: string): void {
  if (value === undefined || isValid) return;
  const message = `An import's ${name} cannot be ${JSON.stringify(value)}.`;
  throw new ToolcribError('INVALID_PARAMS', message, { hint: `Give ${expected}.` });
}

/** Choices come from JavaScript callers and from notebook text, so their types are checked here. */
export function checkChoices({ encoding, header, decimal, text, dates }: ImportChoices): void {
  check('encoding', encoding, typeof encoding === 'string', 'a name, such as windows-1252');
  const isLine = Number.isInteger(header) && Number(header) > 0;
  check('header', header, header === 'none' || isLine, 'a line number from 1, or none');
  check('decimal', decimal, decimal === '.' || decimal === ',', 'a point or a comma');
  const areNames = Array.isArray(text) && text.every((name) => typeof name === 'string');
  check('text', text, areNames, 'a list of column names');
  check('dates', dates, DATE_ORDERS.includes(dates!), 'auto, dmy or mdy');
}

/** A header's line as it was typed. `checkChoices` refuses what is neither a number nor `none`. */
export const headerFrom = (typed: string): ImportChoices['header'] =>
  /^\d+$/.test(typed) ? Number(typed) : (typed as 'none');
