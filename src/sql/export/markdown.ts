import type { SqlValue } from '../../model/sql';
import { plainText, type RowFormatter } from './row-formatter';

// An underscore inside a word marks nothing up. The last three choices are what makes an address a link.
const MARKUP = /[\\`*[\]<>&|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\.|@/giu;

function cell(value: SqlValue): string {
  if (value === null) return '*NULL*';
  return plainText(value)
    .replace(MARKUP, '\\$&')
    .replace(/\r\n|\r|\n/g, '<br>');
}

const line = (values: SqlValue[]): string => `| ${values.map(cell).join(' | ')} |\n`;

export function markdownFormatter(columns: string[]): RowFormatter {
  return { head: line(columns) + line(columns.map(() => '---')), row: line, tail: () => '' };
}
