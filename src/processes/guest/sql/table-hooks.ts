import { OPERATIONS, quoteName, type SqlValue } from '../../../model/sql';
import { CHANGE_LOG, HOOK_PREFIX, REFUSED, type TableHook } from '../../../protocol/sql-guest';
import { refusalIn, type Refusal } from '../kinds/contracts';
import { argumentsAt, register } from './callbacks';
import type { ChangeLog, ChangeSource } from './change-log';
import type { Handle, SqliteWasm } from './handle';
import { failureIn, newScript, type Fault, type Scripts, type SqlScript } from './scripts';
import { SQLITE, type Pointer } from './sqlite';

/** Fewer than a call may have in any build of SQLite. */
const VALUES_PER_CALL = 100;
/** Dropping a table changes the rows whose foreign keys name it. */
const WRITES = /^\s*(insert|replace|update|delete|with|drop)\b/i;
const KEEPS_SCHEMA =
  /^\s*(select|values|insert|replace|update|delete|with|begin|commit|end|savepoint|release)\b/i;

interface Table {
  schema: string;
  name: string;
  qualifiedName: string;
}

/** One kind of write to one table, and the scripts that it concerns. */
interface Site extends ChangeSource {
  qualifiedName: string;
  validators: SqlScript[];
}

/** Gets each row that a validator refuses, after the values that were asked for with it. */
export type RefusalListener = (refusal: Refusal, extra: SqlValue[]) => void;

/**
 * Calls validators and notes changes for event handlers, through temp triggers. They belong to this connection, so
 * the file has no trace of them, and a table that no script names has none.
 */
export class TableHooks {
  private hooks: TableHook[] = [];
  private validators = new Map<number, SqlScript>();
  private sites: Site[] = [];
  private isStale = false;
  private hasTriggers = false;
  private values: SqlValue[] = [];
  private audit: { site: Site; onRefusal: RefusalListener } | undefined;

  constructor(
    wasm: SqliteWasm,
    private readonly handle: Handle,
    private readonly scripts: Scripts,
    private readonly log: ChangeLog,
  ) {
    const add = (name: string, callback: (context: Pointer, args: SqlValue[]) => void) => {
      const call = wasm.c.addFunction(
        (context, count, list) => callback(context, argumentsAt(wasm, list, count)),
        'viii',
      );
      register(wasm, handle, HOOK_PREFIX + name, SQLITE.directOnly, { call });
    };
    add('values', (_context, args) => this.values.push(...args));
    add('row', (context, [site]) => {
      const outcome = this.onRow(site as number);
      if (typeof outcome === 'object') scripts.fail(context, outcome);
      else wasm.values.result(context, outcome);
    });
  }

  get isActive(): boolean {
    return this.hooks.length > 0;
  }

  declare(hooks: TableHook[]): void {
    if (JSON.stringify(hooks) === JSON.stringify(this.hooks)) return;
    const before = this.validators;
    const validators = hooks.filter(({ validates }) => validates);
    this.validators = new Map(
      validators.map(({ key, version }) => [version, before.get(version) ?? newScript(key)]),
    );
    [this.hooks, this.isStale] = [hooks, true];
  }

  /** Call it before each statement. */
  before(sql: string): void {
    if (!this.isActive && !this.hasTriggers) return;
    this.values = [];
    // SQLite would refuse to drop a column that a trigger names.
    if (/^\s*alter\b/i.test(sql)) this.remove();
    else if (WRITES.test(sql)) this.install();
    if (!KEEPS_SCHEMA.test(sql)) this.invalidate();
  }

  /** The schema may have changed, as a rollback may make it. */
  invalidate(): void {
    this.isStale = true;
  }

  remove(): void {
    if (this.hasTriggers) this.replaceTriggers([]);
    this.invalidate();
  }

  /** Makes the triggers fit the scripts and the tables as they are now. */
  install(): void {
    if (!this.isStale || (!this.isActive && !this.hasTriggers)) return;
    this.sites = this.tables().flatMap((table) => this.sitesOf(table));
    if (this.sites.some(({ handlers }) => handlers.length > 0)) this.log.create();
    this.hasTriggers = true;
    this.replaceTriggers(
      this.sites.map((site, at) => {
        const rows = { insert: ['new.'], update: ['new.', 'old.'], delete: ['old.'] }[site.op];
        const body = statementFor(
          site,
          callFor(
            at,
            rows.flatMap((row) => columnsOf(site, row)),
          ),
        );
        return `${HOOK_PREFIX}${at} after ${site.op} on ${site.qualifiedName} begin ${body}; end`;
      }),
    );
    this.isStale = false;
  }

  /** With their schemas, and quoted. */
  tableNames(): string[] {
    return this.tables().map(({ qualifiedName }) => qualifiedName);
  }

  /** The statements that treat the rows of tables, other than these, as just inserted. */
  statementsForNew(known: string[]): string[] {
    this.invalidate();
    this.install();
    return this.sites.flatMap((site, at) =>
      site.op === 'insert' && !known.includes(site.qualifiedName)
        ? `${statementFor(site, callFor(at, columnsOf(site, '')))} from ${site.qualifiedName}`
        : [],
    );
  }

  /** Has `execute` run a query that shows each row of a table to one validator, and counts them. */
  async auditing<T>(
    { key, table, extra }: { key: string; table: string; extra: string[] },
    onRefusal: RefusalListener,
    execute: (sql: string) => Promise<T>,
  ): Promise<T> {
    const qualifiedName = `main.${quoteName(table)}`;
    const validators = [...this.validators.values()].filter((script) => script.key === key);
    const columns = this.columnsIn('main', table);
    const site: Site = { table, qualifiedName, op: 'insert', columns, validators, handlers: [] };
    const call = callFor(-1, [...columnsOf(site, ''), ...extra.map(quoteName)]);
    this.audit = { site, onRefusal };
    try {
      return await execute(`select count(*), count(${call}) from ${qualifiedName}`);
    } finally {
      this.audit = undefined;
    }
  }

  private onRow(at: number): Fault | number | undefined {
    const { values, audit } = this;
    this.values = [];
    const site = audit?.site ?? this.sites[at];
    if (!site) return undefined;
    const { op, columns, table } = site;
    for (const script of site.validators) {
      if (!script.implementation) return { missing: script };
      const { call } = script.implementation;
      let refusal: Refusal | undefined;
      try {
        this.scripts.enter(script);
        const old = op === 'update' ? rowOf(columns, values, columns.length) : null;
        refusal = refusalIn(call(rowOf(columns, values, 0), { op, old }));
      } catch (thrown) {
        return { failure: failureIn(script, thrown) };
      }
      if (refusal && audit) audit.onRefusal(refusal, values.slice(columns.length));
      else if (refusal)
        return { failure: { ...refusal, code: 'SQL_ERROR', scriptCode: REFUSED, script: script.key, table } };
    }
    const { handlers } = site;
    return handlers.length > 0 ? this.log.record({ table, op, columns, handlers }, values) : undefined;
  }

  /** A view has no rows of its own, and a virtual table can have no trigger. */
  private tables(): Table[] {
    const sql = `select schema, name from pragma_table_list where schema in ('main', 'temp') and type = 'table'
      and name not like 'sqlite\\_%' escape '\\' and name <> '${CHANGE_LOG}' order by 1, 2`;
    return this.handle
      .records<{ schema: string; name: string }>(sql)
      .map((table) => ({ ...table, qualifiedName: `${table.schema}.${quoteName(table.name)}` }));
  }

  private columnsIn(schema: string, table: string): string[] {
    return this.handle.query('select name from pragma_table_xinfo(?, ?)', [[table, schema]])
      .values as string[];
  }

  private sitesOf({ schema, name, qualifiedName }: Table): Site[] {
    const own = this.hooks.filter(({ table = name }) => table.toLowerCase() === name.toLowerCase());
    const columns = own.length > 0 ? this.columnsIn(schema, name) : [];
    return OPERATIONS.flatMap((op) => {
      const hooks = own.filter(({ on }) => on.includes(op));
      const validators = hooks.flatMap(({ version }) => this.validators.get(version) ?? []);
      const handlers = hooks.flatMap(({ key, validates }) => (validates ? [] : key));
      return hooks.length > 0 ? { table: name, qualifiedName, op, columns, validators, handlers } : [];
    });
  }

  /** Leaves them alone where they are right: a change to the temp schema ends the offer of an undo. */
  private replaceTriggers(wanted: string[]): void {
    const present = this.handle.records<{ name: string; sql: string }>(
      `select name, sql from temp.sqlite_schema where type = 'trigger' and name glob '${HOOK_PREFIX}*'`,
    );
    const missing = new Set(wanted);
    for (const { name, sql } of present) {
      if (!missing.delete(sql.slice(sql.indexOf(HOOK_PREFIX))))
        this.handle.query(`drop trigger if exists temp.${quoteName(name)}`);
    }
    for (const definition of missing) this.handle.query(`create temp trigger ${definition}`);
  }
}

const columnsOf = ({ columns }: Site, row: string) => columns.map((name) => row + quoteName(name));

function rowOf(columns: string[], values: SqlValue[], offset: number): Record<string, SqlValue> {
  return Object.fromEntries(columns.map((name, at) => [name, values[offset + at] as SqlValue]));
}

/** SQLite works out the arguments in order, so the values are there when the row's own function is called. */
function callFor(site: number, expressions: string[]): string {
  const parts = [String(site)];
  for (let at = 0; at < expressions.length; at += VALUES_PER_CALL)
    parts.push(`${HOOK_PREFIX}values(${expressions.slice(at, at + VALUES_PER_CALL).join()})`);
  return `${HOOK_PREFIX}row(${parts.join()})`;
}

function statementFor({ handlers }: Site, call: string): string {
  return handlers.length > 0 ? `insert into ${CHANGE_LOG} select ${call}` : `select ${call}`;
}
