import type { ImportChoices } from './choices';
import { recordsIn } from './json-shapes';
import { JsonReader, jsonText, LongNumber, type Json } from './json-values';
import { columnNames, distinctNames, textColumns } from './names';
import { isWhole, storedNumber } from './numbers';
import { checkSize, DataFault, quoted } from './table';
import type { ColumnType, ImportedValue, TableContent } from './table';

type Kind = 'integer' | 'long' | 'real' | 'boolean' | 'text' | 'digits' | 'nested';

function kindOf(value: Exclude<Json, null>): Kind {
  if (typeof value === 'string') return /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(value) ? 'digits' : 'text';
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'real';
  if (!(value instanceof LongNumber)) return 'nested';
  if (storedNumber(value.digits) === undefined) return 'text';
  return isWhole(value.digits) ? 'long' : 'real';
}

function typeOf(kinds: Set<Kind>): ColumnType {
  const only = (...allowed: Kind[]): boolean =>
    kinds.size > 0 && [...kinds].every((kind) => allowed.includes(kind));
  if (only('integer', 'long', 'boolean')) return 'INTEGER';
  return only('integer', 'real') ? 'REAL' : 'TEXT';
}

function stored(value: Json, type: ColumnType): ImportedValue {
  if (value === null || typeof value === 'string') return value;
  if (type === 'TEXT') return jsonText(value);
  return value instanceof LongNumber ? (storedNumber(value.digits) ?? null) : Number(value);
}

function remarkOn(kinds: Set<Kind>, type: ColumnType): string | undefined {
  if (kinds.has('nested')) return 'holds JSON text';
  if (kinds.has('digits') && !kinds.has('text')) return 'stays text: its numbers are in quotes';
  const isMixed = [...kinds].some((kind) => kind !== 'text' && kind !== 'digits');
  if (type === 'TEXT') return isMixed ? 'stays text: its values are of several kinds' : undefined;
  return kinds.has('boolean') ? 'has 1 and 0 for true and false' : undefined;
}

/** Reads JSON and JSON Lines. The columns are all the keys, in the order in which they first appear. */
export function readJson(text: string, isLines: boolean, choices: ImportChoices): TableContent {
  const detected: string[] = [];
  const context = { detected, header: choices.header };
  const { records, header = [] } = recordsIn(new JsonReader(text).all(), isLines, context);

  const found = new Map<string, { index: number; kinds: Set<Kind> }>();
  const columnsFor = (keys: string[]): { index: number; kinds: Set<Kind> }[] =>
    distinctNames(keys, (key) => key).map((key) => {
      const column = found.get(key) ?? { index: found.size, kinds: new Set<Kind>() };
      checkSize(records.length, found.set(key, column).size);
      return column;
    });
  let current = { keys: header, columns: columnsFor(header) };
  const rows: Json[][] = [];
  for (const { keys, values } of records) {
    if (keys !== current.keys) current = { keys, columns: columnsFor(keys) };
    const row = new Array<Json>(found.size).fill(null);
    current.columns.forEach(({ index, kinds }, position) => {
      const value = (row[index] = values[position] ?? null);
      if (value !== null) kinds.add(kindOf(value));
    });
    rows.push(row);
  }
  if (found.size === 0) {
    throw new DataFault(
      'there are no rows in it, so its columns are unknown.',
      'Add at least one object with a key.',
    );
  }

  const names = columnNames([...found.keys()], detected);
  const asText = textColumns(names, choices, detected);
  const columns = [...found.values()].map(({ index, kinds }) => {
    if (asText.has(index)) return { name: names[index] ?? '', type: 'TEXT' as const };
    const column = { name: names[index] ?? '', type: typeOf(kinds) };
    const remark = remarkOn(kinds, column.type);
    if (remark) detected.push(`column ${quoted(column.name)} ${remark}`);
    return column;
  });
  for (const row of rows as (Json | ImportedValue)[][]) {
    columns.forEach(({ type }, index) => (row[index] = stored((row[index] ?? null) as Json, type)));
  }
  return { columns, rows: rows as ImportedValue[][], skipped: [], asText, detected };
}
