import { counted } from '../base/words';
import type { ImportChoices } from './choices';
import { typeColumns } from './column-types';
import { findTop, type TableStart } from './header';
import { nonDataRowsOf } from './non-data-rows';
import { columnNames, textColumns } from './names';
import { isBlank, recordsOf, type TextRecord } from './records';
import { NO_SEPARATOR, sampleOf, separatorOf, SEPARATORS } from './separator';
import { checkSize, DataFault, quoted } from './table';
import type { SkippedRow, TableContent } from './table';

type Fields = TextRecord['fields'];

interface Body {
  rows: Fields[];
  lines: number[];
  skipped: SkippedRow[];
  detected: string[];
}

/** Excel's way to name the separator, on a line of its own. */
const SEPARATOR_LINE = /^"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])/i;

const noTable = () => new DataFault('there is no table in it.', 'Add a header line, and the rows below it.');

const textOf = (fields: Fields): string => fields.filter(Boolean).join(' | ');

/** The first few of the skipped rows, for a report. */
const excerptOf = (texts: string[]): string =>
  texts.slice(0, 3).map(quoted).join(', ') + (texts.length > 3 ? ', …' : '');

function fitted({ fields, line }: TextRecord, width: number): Fields {
  const extra = fields.length > width && fields.slice(width).find(Boolean);
  if (extra) {
    throw new DataFault(
      `there are ${fields.findLastIndex(Boolean) + 1} values for ${counted(width, 'column')}; ${quoted(extra)} has none.`,
      'Put double quotes around a value that holds the separator, add the missing name to the header, ' +
        "or give the header's line with --header.",
      line,
    );
  }
  while (fields.length < width) fields.push(null);
  // The copy has no spare room, which more than halves the memory of a narrow row.
  return fields.slice(0, width);
}

function topOf(text: string, separator: string, header: ImportChoices['header']): TableStart {
  if (typeof header === 'number') {
    for (const record of recordsOf(text, separator)) {
      if (record.line === header && !isBlank(record)) return { record, hasHeader: true };
      if (record.line >= header) break;
    }
    throw new DataFault(
      `no row begins on line ${header}.`,
      "Give --header the header's line, counted from 1.",
    );
  }
  const { records, fault } = sampleOf(text, separator);
  const top = header === 'none' ? records[0] && { record: records[0], hasHeader: false } : findTop(records);
  if (!top) throw fault ?? noTable();
  if (top.hasHeader) return top;
  // Nothing says how many columns there are but the longest row.
  const width = Math.max(...records.map(({ fields }) => fields.length));
  return { ...top, record: { ...top.record, fields: fitted(top.record, width) } };
}

function readRows(records: Iterable<TextRecord>, { record: top, hasHeader }: TableStart): Body {
  const body: Body = { rows: [], lines: [], skipped: [], detected: [] };
  const { rows, lines, skipped, detected } = body;
  const width = top.fields.length;
  const usedWidth = top.fields.findLastIndex(Boolean) + 1;
  const count = { titles: 0, blank: 0, short: 0 };
  for (const record of records) {
    const { fields, line } = record;
    if (line === top.line && hasHeader) continue;
    if (isBlank(record)) {
      if (line < top.line) continue;
      const last = skipped.at(-1);
      if (last?.reason === 'blank' && (last.lastLine ?? last.line) === line - 1) last.lastLine = line;
      else skipped.push({ line, reason: 'blank', text: '' });
      count.blank++;
    } else if (line < top.line) {
      count.titles = skipped.push({ line, reason: 'title', text: textOf(fields) });
    } else {
      if (fields.length < usedWidth) count.short++;
      checkSize(rows.push(fitted(record, width)), width);
      lines.push(line);
    }
  }
  if (count.titles) {
    const titles = excerptOf(skipped.slice(0, count.titles).map(({ text }) => text));
    detected.push(
      `${counted(count.titles, 'title row')} above line ${top.line} skipped: ${titles} (--header none keeps every row)`,
    );
  }
  if (count.blank) detected.push(`${counted(count.blank, 'blank row')} skipped`);
  if (count.short) detected.push(`${counted(count.short, 'short row')} filled with NULL`);
  return body;
}

function dropNonDataRows(body: Body, top: TableStart, keepsAll: boolean): void {
  const found = nonDataRowsOf(body.rows, top.hasHeader ? top.record.fields : undefined);
  const option = `--header ${top.hasHeader ? top.record.line : 'none'}`;
  const notes = new Map<string, number[]>();
  const dropped = new Set<number>();
  for (const { index, reason, doubt } of found) {
    const line = body.lines[index] ?? 0;
    const text = textOf(body.rows[index] ?? []);
    const what = reason === 'header' ? 'a repeat of the header' : `the ${reason}`;
    const note = doubt
      ? `line # kept: ${doubt}`
      : keepsAll
        ? `line # kept, though it looks like ${what}`
        : `${what} on line # skipped: ${quoted(text)} (${option} keeps it)`;
    if (!notes.has(note)) notes.set(note, []);
    notes.get(note)?.push(line);
    if (doubt || keepsAll) continue;
    dropped.add(index);
    body.skipped.push({ line, reason, text });
  }
  for (const [note, lines] of notes) {
    const more = lines.length > 5 ? ` and ${lines.length - 5} more` : '';
    body.detected.push(note.replace('#', lines.slice(0, 5).join(', ') + more));
  }
  if (dropped.size === 0) return;
  body.rows = body.rows.filter((_, index) => !dropped.has(index));
  body.lines = body.lines.filter((_, index) => !dropped.has(index));
  body.skipped.sort((a, b) => a.line - b.line);
}

/** Reads CSV, TSV and their kin. */
export function readDelimited(source: string, choices: ImportChoices): TableContent {
  const text = source.replace(SEPARATOR_LINE, '');
  const separator = SEPARATOR_LINE.exec(source)?.[1] ?? separatorOf(text);
  const top = topOf(text, separator, choices.header);
  const { fields: header, line } = top.record;
  const body = readRows(recordsOf(text, separator), top);
  dropNonDataRows(body, top, choices.header !== undefined);

  const { lines, skipped } = body;
  const separatorName = SEPARATORS[separator] ?? quoted(separator);
  const detected = [separator === NO_SEPARATOR ? 'one column' : `separated by ${separatorName}`];
  if (top.isInDoubt)
    detected.push(`the numbers on line ${line} taken as the header (--header none makes them a row)`);
  if (!top.hasHeader)
    detected.push(
      choices.header ? 'no header row' : `no header row (--header ${line} makes line ${line} one)`,
    );
  detected.push(...body.detected);

  const kept = header.flatMap((name, i) => (name || body.rows.some((row) => row[i]) ? i : []));
  if (kept.length === 0) throw noTable();
  const dropped = header.length - kept.length;
  if (dropped) detected.push(`${counted(dropped, 'empty column')} skipped`);
  const pick = (fields: Fields): Fields => kept.map((index) => fields[index] ?? null);
  const rows = dropped ? body.rows.map(pick) : body.rows;
  checkSize(rows.length, kept.length);
  const names = top.hasHeader ? columnNames(pick(header), detected) : kept.map((_, i) => `column${i + 1}`);
  // In a single column, the quotes around "1,234" show that a comma would have separated.
  const isQuotingCommas = separator === NO_SEPARATOR && /^"[^"\r\n]*\d,\d/m.test(text);
  const asText = textColumns(names, choices, detected);
  const columns = typeColumns({
    ...{ names, rows, lines, asText, detected },
    separator: isQuotingCommas ? ',' : separator,
    decimal: choices.decimal,
  });
  return { columns, rows, lines, skipped, asText, detected };
}
