import { ToolcribError } from '../../base/errors';
import { isRecord } from '../../base/json';
import { toSqlValue } from '../../protocol/sql-values';
import { notFound, type Clause, type Table } from './table';

export type Fields = Record<string, unknown>;

const COMPARISONS = new Map(Object.entries({ equals: 'is', lt: '<', lte: '<=', gt: '>', gte: '>=' }));
const PATTERNS = new Map(
  Object.entries({ contains: ['%', '%'], startsWith: ['', '%'], endsWith: ['%', ''] }),
);
const OPERATORS = [...COMPARISONS.keys(), ...PATTERNS.keys(), 'not', 'in', 'notIn'];
/** Prisma's ways to change a value. Eidos's API looks like Prisma's, and has none of them. */
const UPDATE_OPERATORS = ['increment', 'decrement', 'multiply', 'divide', 'set', 'push'];

const isFields = (value: unknown): value is Fields => isRecord(value) && !(value instanceof Uint8Array);

export function misuse(message: string): ToolcribError {
  return new ToolcribError('INVALID_PARAMS', message, { hint: 'Correct the call in the action.' });
}

/** With `allowed`, any other key is refused: a misspelt `where` would otherwise match every row. */
export function fieldsIn(what: string, value: unknown, allowed?: string[]): Fields {
  if (!isFields(value)) throw misuse(`${what} must be an object.`);
  const stray = allowed && Object.keys(value).find((key) => !allowed.includes(key));
  if (stray !== undefined) throw notFound(`option ${stray} here`, stray, allowed!);
  return value;
}

export function listIn(what: string, value: unknown): unknown[] {
  if (!Array.isArray(value)) throw misuse(`${what} must be an array.`);
  return value;
}

/** Stored as JSON like any other object, `{ increment: 1 }` would destroy the value that it was meant to change. */
export function checkNewValue(column: string, value: unknown): void {
  const keys = isFields(value) ? Object.keys(value) : [];
  if (keys.length === 0 || !keys.every((key) => UPDATE_OPERATORS.includes(key))) return;
  throw misuse(
    `An update has no operator ${keys[0]}. Give ${column} its new value, or JSON.stringify(…) to store that object.`,
  );
}

const oneOrMany = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

function joined(clauses: Clause[], word: 'and' | 'or'): Clause {
  if (clauses.length === 0) return { sql: word === 'and' ? '1' : '0', parameters: [] };
  return {
    sql: clauses.map(({ sql }) => `(${sql})`).join(` ${word} `),
    parameters: clauses.flatMap(({ parameters }) => parameters),
  };
}

const negated = ({ sql, parameters }: Clause): Clause => ({ sql: `not (${sql})`, parameters });

function test(column: string, operator: string, operand: unknown): Clause {
  const [comparison, pattern] = [COMPARISONS.get(operator), PATTERNS.get(operator)];
  if (comparison) return { sql: `${column} ${comparison} ?`, parameters: [toSqlValue(operand)] };
  if (pattern) {
    const literal = String(toSqlValue(operand)).replace(/[\\%_]/g, '\\$&');
    return { sql: `${column} like ? escape '\\'`, parameters: [pattern.join(literal)] };
  }
  if (operator === 'not') return negated(condition(column, operand));
  if (operator === 'notIn') return negated(test(column, 'in', operand));
  if (operator !== 'in') throw notFound(`operator ${operator}`, operator, OPERATORS);
  const parameters = listIn('in', operand).map(toSqlValue);
  return { sql: `${column} in (${parameters.map(() => '?').join()})`, parameters };
}

function condition(column: string, wanted: unknown): Clause {
  if (!isFields(wanted)) return test(column, 'equals', wanted);
  const tests = Object.entries(wanted).map(([operator, operand]) => test(column, operator, operand));
  return joined(tests, 'and');
}

export function whereClause(table: Table, where: unknown): Clause {
  const each = (value: unknown) => oneOrMany(value).map((part) => whereClause(table, part));
  const clauses = Object.entries(fieldsIn('where', where ?? {})).map(([key, value]) => {
    if (key === 'AND' || key === 'OR') return joined(each(value), key === 'AND' ? 'and' : 'or');
    return key === 'NOT' ? joined(each(value).map(negated), 'and') : condition(table.column(key), value);
  });
  return joined(clauses, 'and');
}

export function orderClause(table: Table, orderBy: unknown): string {
  const terms = oneOrMany(orderBy ?? [])
    .flatMap((part) => Object.entries(fieldsIn('orderBy', part)))
    .map(([name, direction]) => {
      if (typeof direction !== 'string' || !/^(asc|desc)$/i.test(direction)) {
        throw misuse(`The order of ${name} must be "asc" or "desc".`);
      }
      return `${table.column(name)} ${direction}`;
    });
  return terms.length > 0 ? `order by ${terms.join(', ')}` : '';
}

export function limitClause(take: unknown, skip: unknown): string {
  for (const count of [take ?? 0, skip ?? 0]) {
    if (!Number.isSafeInteger(count) || (count as number) < 0)
      throw misuse('A number of rows must be whole, from 0.');
  }
  return `limit ${(take as number | undefined) ?? -1} offset ${(skip as number | undefined) ?? 0}`;
}

/** `select` is `{ name: true }` or a list of names. With only `false` in it, it gives the other columns. */
export function columnList(table: Table, select: unknown): string {
  const entries = Array.isArray(select)
    ? select.map((name) => [String(name), true] as const)
    : Object.entries(fieldsIn('select', select ?? {}));
  const named = (wanted: boolean) =>
    entries.filter(([, on]) => !!on === wanted).map(([name]) => table.column(name));
  const [chosen, omitted] = [named(true), named(false)];
  const others = table.columns.map((name) => table.column(name)).filter((name) => !omitted.includes(name));
  return (chosen.length > 0 ? chosen : others).join(', ');
}
