import { ToolcribError } from '../../../base/errors';
import { MIB } from '../../../base/limits';
import type { Page, PageRequest, SqlValue, View } from '../../../model/sql';
import type { TableKey, WirePage, WireRows } from '../../../protocol/sql-guest';
import { toWire, type WireValue } from '../../../protocol/sql-values';
import type { Rows } from './handle';

export const PAGE_BYTES = 2 * MIB;

/** About what a value takes in a page. */
export const sizeOf = (value: SqlValue): number =>
  8 + (typeof value === 'string' || value instanceof Uint8Array ? value.length : 0);

const rankOf = (value: SqlValue) =>
  value === null ? 0 : typeof value === 'string' ? 2 : typeof value === 'object' ? 3 : 1;

function compare(a: SqlValue, b: SqlValue, compareText: Intl.Collator['compare']): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  const order = rankOf(a) - rankOf(b);
  if (order !== 0 || a === null) return order;
  if (typeof a === 'object') return Buffer.compare(a, b as Uint8Array);
  return a < b! ? -1 : a > b! ? 1 : 0;
}

/** The query that gave a result, and the revision of the data that it read, unless that could be rolled back. */
export interface Origin {
  sql: string;
  key: TableKey;
  /** For each column, the table's column that an edit would change. */
  sources: (string | null)[];
  revision?: string;
}

/** The rows of one statement, and the view of them that was last asked for. */
export class Result {
  readonly columns: string[];
  readonly rowCount: number;
  readonly types: string[];
  private readonly values: SqlValue[];
  private readonly stride: number;
  private view: { name: string; positions: number[] } | undefined;

  /** With `origin`, the last columns of `rows` are the key, and are not shown. */
  constructor(
    { columns, values, types = [] }: Rows,
    readonly origin?: Origin,
  ) {
    this.values = values;
    this.types = types;
    this.stride = columns.length;
    this.columns = columns.slice(0, columns.length - (origin?.key.columns.length ?? 0));
    this.rowCount = values.length / (columns.length || 1);
  }

  page(request: PageRequest): WirePage {
    const { offset, limit, longestValue = Infinity, ...view } = request;
    const order = this.positionsIn(view);
    const total = order?.length ?? this.rowCount;
    const width = this.columns.length;
    const values: WireValue[] = [];
    const positions: number[] = [];
    const cut: Page['cut'] = [];
    for (let at = offset, size = 0; at < Math.min(offset + limit, total) && size < PAGE_BYTES; at++) {
      const position = order ? order[at]! : at;
      for (let column = 0; column < width; column++) {
        let value = this.values[position * this.stride + column] as SqlValue;
        if ((typeof value === 'string' || value instanceof Uint8Array) && value.length > longestValue) {
          cut.push([positions.length, column, value.length]);
          value = value.slice(0, longestValue);
        }
        size += sizeOf(value);
        values.push(toWire(value));
      }
      positions.push(position);
    }
    return { rows: { width, values }, positions, total, cut };
  }

  valueAt(position: number, column: number): SqlValue {
    return this.values[position * this.stride + column] as SqlValue;
  }

  keysAt(positions: number[]): TableKey & { sources: Origin['sources']; rows: WireRows } {
    if (!this.origin) {
      throw new ToolcribError('INVALID_PARAMS', 'These rows are not the rows of one table.', {
        hint: 'Select them from one table, without a join or a summary.',
      });
    }
    const values = positions.flatMap((position) => {
      if (!Number.isInteger(position) || position < 0 || position >= this.rowCount) {
        throw new ToolcribError('NOT_FOUND', `The result has no row ${position}.`, {
          hint: 'Run the cell again.',
        });
      }
      return this.values
        .slice(position * this.stride + this.columns.length, (position + 1) * this.stride)
        .map(toWire);
    });
    const { key, sources } = this.origin;
    return { ...key, sources, rows: { width: key.columns.length, values } };
  }

  /** Whether the rows at these positions are in `later` too, with the same key and the same values. */
  areIn(later: Result, positions: number[]): boolean {
    const textOf = ({ values, stride }: Result, row: number, from: number) =>
      JSON.stringify(values.slice(row * stride + from, (row + 1) * stride).map(toWire));
    const keyColumn = this.columns.length;
    const missing = new Map(positions.map((position) => [textOf(this, position, keyColumn), position]));
    for (let row = 0; row < later.rowCount && missing.size > 0; row++) {
      const key = textOf(later, row, keyColumn);
      const position = missing.get(key);
      if (position !== undefined && textOf(this, position, 0) === textOf(later, row, 0)) missing.delete(key);
    }
    return missing.size === 0;
  }

  /** Undefined for all rows, in their own order. */
  private positionsIn({ sort, filter }: View): number[] | undefined {
    if (!sort && !filter) return undefined;
    const name = JSON.stringify([sort?.column, !sort?.descending, sort?.locale, filter || '']);
    if (this.view?.name === name) return this.view.positions;
    const wanted = filter?.toLowerCase();
    const positions: number[] = [];
    for (let row = 0; row < this.rowCount; row++)
      if (!wanted || this.contains(row, wanted)) positions.push(row);
    if (sort && sort.column in this.columns) {
      const { values, stride } = this;
      const [{ column }, sign] = [sort, sort.descending ? -1 : 1];
      const { compare: compareText } = new Intl.Collator(sort.locale ?? 'en', { numeric: true });
      const valueAt = (row: number) => values[row * stride + column] as SqlValue;
      positions.sort((a, b) => sign * compare(valueAt(a), valueAt(b), compareText));
    }
    this.view = { name, positions };
    return positions;
  }

  private contains(row: number, wanted: string): boolean {
    for (let column = 0; column < this.columns.length; column++) {
      const value = this.values[row * this.stride + column];
      // Only the whole word, or every search for an `l` would find each row that has a NULL.
      if (value === null && wanted.trim() === 'null') return true;
      if (typeof value !== 'object' && String(value).toLowerCase().includes(wanted)) return true;
    }
    return false;
  }
}
