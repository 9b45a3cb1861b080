import type { SqlValue } from '../../model/sql';
import { plainText, type RowFormatter } from './row-formatter';

const FORMULA_START = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;
const SIGNED_NUMBER = /^[+-]\d+(?:\.\d+)?$/;
// A spreadsheet that splits at semicolons or tabs begins a cell after each, and after a line end, quoted or not.
const INNER_FORMULA = /([;\t\r\n])(?=[ "]*(?:[=@]|[+-](?![\d.,]*(?:[\s;]|$))))/g;

/** The text, with a `'` wherever a spreadsheet would begin a formula. */
export function defused(text: string): string {
  const isFormula = FORMULA_START.test(text) && !SIGNED_NUMBER.test(text);
  return (isFormula ? "'" : '') + text.replace(INNER_FORMULA, "$1'");
}

function field(value: SqlValue): string {
  if (value === null) return '';
  if (typeof value !== 'string') return plainText(value);
  const text = defused(value);
  return /^$|^\s|\s$|[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// Readers skip a line with nothing but commas, which would lose a row of NULLs.
const line = (values: SqlValue[]): string => `${values.map(field).join(',').replace(/^,*$/, '""$&')}\n`;

export function csvFormatter(columns: string[]): RowFormatter {
  return { head: line(columns), row: line, tail: () => '' };
}
