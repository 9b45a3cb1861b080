import fs from 'node:fs/promises';
import path from 'node:path';
import { messageOf, systemCodeOf, ToolcribError } from '../base/errors';
import { checkChoices, type ImportChoices } from './choices';
import { convertDates } from './dates';
import { readDelimited } from './delimited';
import { wholeText } from './file-text';
import { readJson } from './json';
import { tableNameOf } from './names';
import { DataFault, IMPORT_LIMITS, tooLarge } from './table';
import type { ImportedTable, TableContent } from './table';

async function bytesOf(file: string): Promise<Buffer> {
  try {
    const stats = await fs.stat(file);
    if (!stats.isFile())
      throw new DataFault('this is not a file.', 'Name a CSV, TSV, JSON or JSON Lines file.');
    if (stats.size > IMPORT_LIMITS.bytes) throw tooLarge(`${IMPORT_LIMITS.bytes / 2 ** 20} MiB`);
    return await fs.readFile(file);
  } catch (thrown) {
    const code = systemCodeOf(thrown);
    if (thrown instanceof DataFault) throw thrown;
    if (code === 'ENOENT' || code === 'ENOTDIR') {
      const hint = 'Check the path. In a notebook it is relative to the notebook.';
      throw new ToolcribError('NOT_FOUND', `There is no file ${file} to import.`, { hint });
    }
    throw new DataFault(`it can't be read (${messageOf(thrown)}).`, 'Check its permissions.');
  }
}

/** Removes what saving, joining and pasting leave in a text. Its lines keep their numbers. */
function tidied(source: string): string {
  const text = source.replace(/^\uFEFF+/, '').replaceAll('\0', '');
  const end = text.trimEnd();
  const fence = /^\s*```\w*(?=[\r\n])/.exec(text)?.[0];
  if (fence && /[\r\n]```$/.test(end.slice(-4)))
    return fence.replace(/[^\r\n]/g, '') + end.slice(fence.length, -3);
  // DOS marks the end of a file.
  return end.endsWith('\x1a') ? end.slice(0, -1) : text;
}

/** The content decides, since data is often saved under the wrong extension. */
function tableIn(text: string, file: string, choices: ImportChoices): TableContent {
  const extension = path.extname(file).toLowerCase();
  const isLines = ['.jsonl', '.ndjson'].includes(extension);
  const start = text.slice(0, 4096).trimStart();
  if (/^<(?:[!?]|html|table)/i.test(start)) {
    throw new DataFault('this is HTML or XML, not a table.', 'Save or download the table as CSV or JSON.');
  }
  const isJson = isLines || extension === '.json' || /^(?:\{\s*"|\[\s*[{["/])/.test(start);
  const table = isJson
    ? readJson(text.replace(/\r\r\n|\r\n?/g, '\n'), isLines, choices)
    : readDelimited(text, choices);
  for (const [column, { type }] of table.columns.entries())
    if (type === 'TEXT' && !table.asText.has(column)) convertDates(table, column, choices.dates);
  return table;
}

/** The table in a CSV, TSV, JSON or JSON Lines file. Throws INVALID_PARAMS, NOT_FOUND, TOO_LARGE or INVALID_DATA. */
export async function readTable(file: string, options: ImportChoices = {}): Promise<ImportedTable> {
  checkChoices(options);
  try {
    const decoded = wholeText(await bytesOf(file), options.encoding);
    const { columns, rows, skipped, detected } = tableIn(tidied(decoded.text), file, options);
    if (decoded.text.includes('\0')) detected.push('NUL characters removed');
    const encoding = decoded.isGuess
      ? `the encoding ${decoded.encoding} is a guess, which --encoding overrules`
      : decoded.encoding;
    return { name: tableNameOf(file), columns, rows, skipped, detected: [encoding, ...detected] };
  } catch (thrown) {
    throw thrown instanceof DataFault ? thrown.about(path.basename(file), path.resolve(file)) : thrown;
  }
}
