import { csvWriter } from './csv';
import { jsonWriter } from './json';
import { markdownWriter } from './markdown';
import type { SqlValue } from './row-formatter';

export type { SqlValue };

const WRITERS = { csv: csvWriter, json: jsonWriter, markdown: markdownWriter };

export type ExportFormat = keyof typeof WRITERS;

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
  const writer = WRITERS[format](columns);
  yield (toFile && format === 'csv' ? '\uFEFF' : '') + writer.head;
  let count = 0;
  for await (const page of pages) yield page.map((row) => writer.row(row, count++)).join('');
  const tail = writer.tail(count);
  if (tail) yield tail;
}
