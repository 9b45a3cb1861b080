import type { SqlValue } from '../../model/sql';
import { csvFormatter } from './csv';
import { jsonFormatter } from './json';
import { markdownFormatter } from './markdown';

export const FORMATTERS = { csv: csvFormatter, json: jsonFormatter, markdown: markdownFormatter };

export type ExportFormat = keyof typeof FORMATTERS;

export interface ExportOptions {
  /** Begins CSV with a byte-order mark, without which Excel misreads UTF-8. Leave it off for a pipe or the clipboard. */
  toFile?: boolean;
}

/** The text of a result, a piece for each page, so that no more than a page is ever held. */
export async function* exportRows(
  format: ExportFormat,
  columns: string[],
  pages: AsyncIterable<SqlValue[][]> | Iterable<SqlValue[][]>,
  { toFile = false }: ExportOptions = {},
): AsyncIterable<string> {
  const formatter = FORMATTERS[format](columns);
  yield (toFile && format === 'csv' ? '\uFEFF' : '') + formatter.head;
  let count = 0;
  for await (const page of pages) yield page.map((row) => formatter.row(row, count++)).join('');
  const tail = formatter.tail(count);
  if (tail) yield tail;
}
