import { typeColumns } from './column-types';
import { findTop } from './header';
import { addsUp, isLabelledTotal, isUnitsRow } from './margins';
import { columnNames } from './names';
import type { DecimalMark } from './numbers';
import { isBlank, recordsOf, type TextRecord } from './records';
import { sampleOf, separatorOf, SEPARATORS } from './separator';
import { checkSize, counted, DataFault, isTimeToPause, quoted, type TableContent, type Work } from './table';

type Fields = TextRecord['fields'];

/** Excel's way to name the separator, on a line of its own. */
const SEPARATOR_LINE = /^"?sep=([^\n"])"?[,;\t]*(?=\n)/i;

function fitted({ fields, line }: TextRecord, width: number): Fields {
  const extra = fields.length > width && fields.slice(width).find((field) => field !== null);
  if (extra) {
    throw new DataFault(
      `there are ${fields.findLastIndex((field) => field !== null) + 1} values for ${counted(width, 'column')}; ${quoted(extra)} has none.`,
      'Put double quotes around a value that holds the separator, or add the missing name to the header.',
      line,
    );
  }
  while (fields.length < width) fields.push(null);
  // The copy has no spare room, which more than halves the memory of a narrow row.
  return fields.slice(0, width);
}

function* readRows(
  records: Iterable<TextRecord>,
  top: TextRecord,
  hasHeader: boolean,
  detected: string[],
): Work<{ rows: Fields[]; lines: number[] }> {
  const rows: Fields[] = [];
  const lines: number[] = [];
  const width = top.fields.length;
  const usedWidth = top.fields.findLastIndex((field) => field !== null) + 1;
  const count = { blank: 0, headers: 0, short: 0, all: 0 };
  const repeatsHeader = ({ fields }: TextRecord): boolean =>
    hasHeader && usedWidth > 1 && top.fields.every((name, i) => name === fields[i]);
  for (const record of records) {
    if (isTimeToPause(count.all++)) yield;
    if (record.line < top.line + Number(hasHeader)) continue;
    if (isBlank(record)) count.blank++;
    else if (repeatsHeader(record)) count.headers++;
    else {
      if (record.fields.length < usedWidth) count.short++;
      checkSize(rows.push(fitted(record, width)), width);
      lines.push(record.line);
    }
  }
  if (count.blank) detected.push(`${counted(count.blank, 'blank row')} skipped`);
  if (count.headers) detected.push(`${counted(count.headers, 'repeat')} of the header skipped`);
  if (count.short) detected.push(`${counted(count.short, 'short row')} filled with NULL`);
  return { rows, lines };
}

function dropMargins({ rows, lines }: { rows: Fields[]; lines: number[] }, detected: string[]): void {
  if (isLabelledTotal(rows.at(-1) ?? [])) {
    const isTotal = addsUp(rows);
    const line = lines.at(-1);
    detected.push(
      isTotal
        ? `the totals on line ${line} skipped`
        : `line ${line} kept: it is labelled a total, but is not the sum`,
    );
    if (isTotal) rows.pop();
  }
  if (isUnitsRow(rows.slice(0, 200))) {
    rows.shift();
    detected.push(`the units on line ${lines.shift()} skipped`);
  }
}

/** Reads CSV, TSV and their kin. Lines end in `\n`. */
export function* readDelimited(source: string, decimal?: DecimalMark): Work<TableContent> {
  const text = source.replace(SEPARATOR_LINE, '');
  const separator = SEPARATOR_LINE.exec(source)?.[1] ?? separatorOf(text);
  const detected = [separator in SEPARATORS ? `separated by ${SEPARATORS[separator]}` : 'one column'];

  const { records, fault } = sampleOf(text, separator);
  const { titles, top, hasHeader } = findTop(records);
  if (!top)
    throw fault ?? new DataFault('there is no table in it.', 'Add a header line, and the rows below it.');
  if (titles) detected.push(`${counted(titles, 'title row')} above line ${top.line} skipped`);
  if (!hasHeader) detected.push('no header row');
  const all = yield* readRows(recordsOf(text, separator), top, hasHeader, detected);
  dropMargins(all, detected);

  const kept = top.fields.flatMap((name, i) =>
    name !== null || all.rows.some((row) => row[i] !== null) ? i : [],
  );
  const dropped = top.fields.length - kept.length;
  if (dropped) detected.push(`${counted(dropped, 'empty column')} skipped`);
  const pick = (fields: Fields): Fields => kept.map((index) => fields[index] ?? null);
  const rows = dropped ? all.rows.map(pick) : all.rows;
  checkSize(rows.length, kept.length);
  const names = hasHeader ? columnNames(pick(top.fields), detected) : kept.map((_, i) => `column${i + 1}`);
  const columns = yield* typeColumns({ names, rows, lines: all.lines, separator, decimal, detected });
  return { columns, rows, detected };
}
