import { ToolcribError } from '../../base/errors';
import { isRecord, tryParse } from '../../base/json';
import { nearest } from '../../base/nearest';
import { quoteName, type SqlValue } from '../../model/sql';
import { CHANGE_LOG } from '../../protocol/sql-guest';
import type { Executed } from '../database';

export type Execute = (sql: string, parameters?: SqlValue[]) => Promise<Executed>;

/** A piece of SQL, and the values of its parameters. */
export interface Clause {
  sql: string;
  parameters: SqlValue[];
}

const ROWID_ALIASES = ['rowid', '_rowid_', 'oid'];

export function notFound(what: string, name: string, known: string[]): ToolcribError {
  const meant = nearest(name, known);
  const all = known.length > 0 ? `There are: ${known.join(', ')}.` : 'There are none.';
  const hint = meant ? `Did you mean ${meant}?` : all;
  return new ToolcribError('NOT_FOUND', `There is no ${what}.`, { hint });
}

/** As in SQL, case does not count, though an exact match wins. */
function nameAmong(names: string[], wanted: string): string | undefined {
  return names.includes(wanted) ? wanted : names.find((name) => name.toLowerCase() === wanted.toLowerCase());
}

const idText = (value: SqlValue) =>
  value instanceof Uint8Array ? Buffer.from(value).toString('hex') : String(value);

/** What a column may hold where its id reads as `text`. A column without a type converts nothing by itself. */
function candidatesFor(text: string): SqlValue[] {
  const isInteger = /^(0|-?[1-9]\d*)$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  return [
    text,
    ...(isInteger ? [BigInt(text)] : String(Number(text)) === text && text !== 'NaN' ? [Number(text)] : []),
    ...(/^([0-9a-f]{2})+$/.test(text) ? [Buffer.from(text, 'hex')] : []),
  ];
}

/** A table of the main or temp database. Every name that goes into SQL passes through here. */
export class Table {
  private constructor(
    readonly name: string,
    /** With its schema, and quoted. */
    readonly qualifiedName: string,
    readonly columns: string[],
    /** What a `rowId` is made of: `_id`, else a one-column primary key, else the rowid, else the whole key. */
    readonly idColumns: string[],
    /** The columns that are sure to tell rows apart. */
    readonly keyColumns: string[],
    /** It has an `_id` that SQLite would leave empty in a new row. */
    readonly needsId: boolean,
  ) {}

  /** A temp table hides a main one, as in SQL, unless `schema` says which. */
  static async find(execute: Execute, wanted: string, schema?: string): Promise<Table> {
    const { rows } = await execute(
      `select schema, name, wr, type from pragma_table_list where schema in ('main', 'temp')
       and name not like 'sqlite\\_%' escape '\\' and name <> '${CHANGE_LOG}' order by schema = 'temp' desc, name`,
    );
    const tables = rows.filter(([tableSchema]) => !schema || tableSchema === schema);
    const names = tables.map(([, name]) => String(name));
    const name = nameAmong(names, wanted);
    if (name === undefined) throw notFound(`table ${wanted}`, wanted, names);

    const [tableSchema, , withoutRowid, type] = tables[names.indexOf(name)] as [
      string,
      string,
      number,
      string,
    ];
    const info = await execute(
      'select name, pk, type, dflt_value from pragma_table_xinfo(?, ?) where hidden <> 1',
      [name, tableSchema],
    );
    const columns = info.rows.map(([column]) => String(column));
    const primary = info.rows.filter(([, pk]) => pk !== 0).map(([column]) => String(column));
    const rowid = ROWID_ALIASES.filter((alias) => !columns.some((column) => column.toLowerCase() === alias));
    const key = type === 'view' ? [] : withoutRowid ? primary : rowid.slice(0, 1);
    const id = columns.includes('_id') ? ['_id'] : primary.length === 1 ? primary : key;
    const needsId = info.rows.some(
      ([column, , declared, fallback]) =>
        column === '_id' && fallback === null && !/int/i.test(String(declared)),
    );
    return new Table(name, `${tableSchema}.${quoteName(name)}`, columns, id, key, needsId);
  }

  /** The quoted name. SQLite would take an unknown one in quotes for a string. */
  column(wanted: string): string {
    const name = nameAmong([...this.columns, ...this.keyColumns], wanted);
    if (name === undefined) throw notFound(`column ${wanted} in ${this.name}`, wanted, this.columns);
    return quoteName(name);
  }

  /** The `rowId` of the row whose `idColumns` have these values. */
  idOf(values: SqlValue[]): string {
    return values.length === 1 ? idText(values[0] as SqlValue) : JSON.stringify(values.map(idText));
  }

  requireIds(): void {
    if (this.idColumns.length > 0) return;
    throw new ToolcribError('INVALID_PARAMS', `The rows of ${this.name} have no id.`, {
      hint: 'Use the table that it is a view of, or give it a column named _id.',
    });
  }

  whereId(id: SqlValue): Clause {
    this.requireIds();
    const parts = this.idColumns.length === 1 ? [idText(id)] : this.partsOf(idText(id));
    const candidates = parts.map(candidatesFor);
    const tests = this.idColumns.map(
      (name, at) => `${quoteName(name)} in (${candidates[at]!.map(() => '?').join()})`,
    );
    return { sql: tests.join(' and '), parameters: candidates.flat() };
  }

  private partsOf(id: string): string[] {
    const parts = tryParse(id);
    const isKey = Array.isArray(parts) && parts.length === this.idColumns.length && !parts.some(isRecord);
    if (isKey) return parts.map(String);
    throw new ToolcribError('INVALID_PARAMS', `${id} is not the id of a row of ${this.name}.`, {
      hint: `Give a JSON array: [${this.idColumns.join(', ')}].`,
    });
  }
}
