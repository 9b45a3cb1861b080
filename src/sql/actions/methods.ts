import type { EidosMethod } from '../../protocol/eidos';
import { toSqlValue } from '../../protocol/sql-values';
import { fieldsIn, listIn, misuse, whereClause, type Fields } from './clauses';
import type { Row, Rows } from './rows';
import type { Clause } from './table';

type Method = (rows: Rows, ...args: unknown[]) => Promise<unknown>;

const FINDING = ['where', 'select', 'orderBy', 'take', 'skip'];

const optionsIn = (given: unknown, allowed: string[]) => fieldsIn('The argument', given ?? {}, allowed);
const where = ({ table }: Rows, options: Fields) => whereClause(table, options.where);

function whereId({ table }: Rows, id: unknown): Clause {
  if (id === null || id === undefined) throw misuse('The id of the row is missing.');
  return table.whereId(toSqlValue(id));
}

function whereUnique(rows: Rows, options: Fields): Clause {
  if (Object.keys(fieldsIn('where', options.where)).length === 0) throw misuse('where must name a column.');
  return where(rows, options);
}

async function createEach(rows: Rows, list: unknown, options?: Fields): Promise<Row[]> {
  const created: Row[] = [];
  for (const data of listIn('data', list)) {
    const row = await rows.create(data, options);
    if (row) created.push(row);
  }
  return created;
}

const findMany: Method = async (rows, given) => {
  const options = optionsIn(given, FINDING);
  return rows.find(where(rows, options), options);
};

const count: Method = async (rows, given) => rows.count(where(rows, optionsIn(given, FINDING)));

/** What each call of the `eidos` table API does. */
export const METHODS: Record<EidosMethod, Method> = {
  'rows.get': async (rows, id) => (await rows.find(whereId(rows, id), { take: 1 }))[0] ?? null,
  async 'rows.query'(rows, filter, given) {
    // Eidos has more options here, for its views and display names, which a plain table lacks.
    const { limit, offset, select } = fieldsIn('The options', given ?? {});
    return rows.find(whereClause(rows.table, filter), { take: limit, skip: offset, select });
  },
  'rows.findMany': findMany,
  'rows.count': count,
  'rows.create': (rows, data) => rows.create(data),
  'rows.batchCreate': (rows, list) => createEach(rows, list),
  async 'rows.update'(rows, id, data) {
    const match = await rows.one(whereId(rows, id), `with the id ${String(id)}`);
    return (await rows.update(match, data))[0] ?? null;
  },
  'rows.delete': async (rows, id) => (await rows.delete(whereId(rows, id))).length > 0,
  async 'rows.batchDelete'(rows, ids) {
    for (const id of listIn('The ids', ids)) await rows.delete(whereId(rows, id));
    return true;
  },

  async create(rows, given) {
    const options = optionsIn(given, ['data', 'select']);
    return rows.create(options.data, options);
  },
  async createMany(rows, given) {
    const options = optionsIn(given, ['data', 'skipDuplicates']);
    return { count: (await createEach(rows, options.data, options)).length };
  },
  async findUnique(rows, given) {
    const options = optionsIn(given, ['where', 'select']);
    return (await rows.find(whereUnique(rows, options), { ...options, take: 1 }))[0] ?? null;
  },
  async findFirst(rows, given) {
    const options = optionsIn(given, FINDING);
    return (await rows.find(where(rows, options), { ...options, take: 1 }))[0] ?? null;
  },
  findMany,
  count,
  async update(rows, given) {
    const options = optionsIn(given, ['where', 'data', 'select']);
    const match = await rows.one(whereUnique(rows, options), 'to match this `where`');
    return (await rows.update(match, options.data, options.select))[0] ?? null;
  },
  async updateMany(rows, given) {
    const options = optionsIn(given, ['where', 'data']);
    return { count: (await rows.update(where(rows, options), options.data, rows.table.idColumns)).length };
  },
  async delete(rows, given) {
    const options = optionsIn(given, ['where', 'select']);
    const match = await rows.one(whereUnique(rows, options), 'to match this `where`');
    return (await rows.delete(match, options.select))[0] ?? null;
  },
  async deleteMany(rows, given) {
    const options = optionsIn(given, ['where']);
    return { count: (await rows.delete(where(rows, options), rows.table.idColumns)).length };
  },
};
