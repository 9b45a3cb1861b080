import { randomUUID } from 'node:crypto';
import { ToolcribError } from '../../base/errors';
import type { SqlValue } from '../../model/sql';
import { toSqlValue } from '../../protocol/sql-values';
import { checkNewValue, columnList, fieldsIn, limitClause, orderClause, type Fields } from './clauses';
import type { Clause, Execute, Table } from './table';

export type Row = Record<string, SqlValue>;

/** The statements that the `eidos` API is made of, for one table. */
export class Rows {
  constructor(
    readonly table: Table,
    private readonly execute: Execute,
  ) {}

  async find(where: Clause, { select, orderBy, take, skip }: Fields = {}): Promise<Row[]> {
    const { table } = this;
    const tail = `${orderClause(table, orderBy)} ${limitClause(take, skip)}`;
    const sql = `select ${columnList(table, select)} from ${table.qualifiedName} where ${where.sql} ${tail}`;
    return this.records(sql, where.parameters);
  }

  async count(where: Clause): Promise<number> {
    const sql = `select count(*) as count from ${this.table.qualifiedName} where ${where.sql}`;
    return Number((await this.records(sql, where.parameters))[0]?.count);
  }

  /** Null where it was a duplicate, and skipped. */
  async create(data: unknown, { select, skipDuplicates }: Fields = {}): Promise<Row | null> {
    const { table } = this;
    const given = fieldsIn('data', data);
    const entries = Object.entries(
      given._id == null && table.needsId ? { ...given, _id: randomUUID() } : given,
    );
    const names = entries.map(([name]) => table.column(name));
    const values = `(${names.join(', ')}) values (${names.map(() => '?').join()})`;
    const body =
      names.length === 0 ? 'default values' : skipDuplicates ? `${values} on conflict do nothing` : values;
    const sql = `insert into ${table.qualifiedName} ${body} returning ${columnList(table, select)}`;
    const parameters = entries.map(([, value]) => toSqlValue(value));
    return (await this.records(sql, parameters))[0] ?? null;
  }

  /** @returns the rows as they are afterwards */
  async update(where: Clause, data: unknown, select?: unknown): Promise<Row[]> {
    const { table } = this;
    const entries = Object.entries(fieldsIn('data', data));
    if (entries.length === 0) return this.find(where, { select });
    for (const [name, value] of entries) checkNewValue(name, value);
    const changes = entries.map(([name]) => `${table.column(name)} = ?`).join(', ');
    const sql = `update ${table.qualifiedName} set ${changes} where ${where.sql} returning ${columnList(table, select)}`;
    return this.records(sql, [...entries.map(([, value]) => toSqlValue(value)), ...where.parameters]);
  }

  /** @returns the rows as they were */
  async delete(where: Clause, select?: unknown): Promise<Row[]> {
    const sql = `delete from ${this.table.qualifiedName} where ${where.sql} returning ${columnList(this.table, select)}`;
    return this.records(sql, where.parameters);
  }

  /** Gives `where` back if it matches exactly one row. `described` completes "a row of the table…". */
  async one(where: Clause, described: string): Promise<Clause> {
    const count = await this.count(where);
    if (count === 1) return where;
    const { name } = this.table;
    if (count === 0) {
      throw new ToolcribError('NOT_FOUND', `There is no row of ${name} ${described}.`, {
        hint: `Rows are looked up by ${this.table.idColumns.join(' and ')}. Look at the table as it is now.`,
      });
    }
    const message = `There are ${count} rows of ${name} ${described}, where one is needed.`;
    throw new ToolcribError('INVALID_PARAMS', message, {
      hint: 'Tell them apart by a unique column. In an action, updateMany and deleteMany change several rows.',
    });
  }

  private async records(sql: string, parameters: SqlValue[]): Promise<Row[]> {
    const { columns, rows } = await this.execute(sql, parameters);
    return rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at] as SqlValue])));
  }
}
