import { tryOr } from '../../../base/errors';
import type { Operation, SqlValue } from '../../../model/sql';
import { CHANGE_LOG, type WireChange } from '../../../protocol/sql-guest';
import { toWire } from '../../../protocol/sql-values';
import type { Handle } from './handle';
import { PAGE_BYTES } from './result';

/** A table, one kind of write to it, and the event handlers that follow those. */
export interface ChangeSource {
  table: string;
  op: Operation;
  columns: string[];
  handlers: string[];
}

interface Change {
  source: ChangeSource;
  /** The new row, then the old one, as far as there are such. */
  values: SqlValue[];
}

/**
 * The changes that event handlers have yet to hear of. Each has its number in a temp table, so SQLite itself drops
 * those that are rolled back, be it with a statement, a savepoint or a transaction.
 */
export class ChangeLog {
  private recorded: Change[] = [];
  private taken: Change[] = [];
  private lastRowid: SqlValue | undefined;

  constructor(private readonly handle: Handle) {}

  get mayHaveChanges(): boolean {
    return this.recorded.length > 0;
  }

  create(): void {
    this.handle.query(`create temp table if not exists ${CHANGE_LOG} (change integer)`);
  }

  /** @returns the number to store */
  record(source: ChangeSource, values: SqlValue[]): number {
    return this.recorded.push({ source, values }) - 1;
  }

  /** Call it outside a transaction. @returns how many changes `page` now has */
  take(): number {
    const { handle, recorded } = this;
    const numbers =
      recorded.length > 0
        ? tryOr(() => handle.query(`select change from temp.${CHANGE_LOG}`).values, [])
        : [];
    this.clear();
    this.taken = numbers.flatMap((number) => recorded[number as number] ?? []);
    if (this.taken.length > 0) this.lastRowid ??= handle.value('select last_insert_rowid()');
    return this.taken.length;
  }

  page(offset: number): WireChange[] {
    const page: WireChange[] = [];
    for (let at = offset, size = 0; at < this.taken.length && size < PAGE_BYTES; at++) {
      const { source, values } = this.taken[at]!;
      for (const value of values)
        size += 50 + (value && (typeof value === 'object' || typeof value === 'string') ? value.length : 0);
      page.push({ ...source, values: values.map(toWire) });
    }
    return page;
  }

  /** The user's next statement may ask for the rowid of their own insert, which the handlers' writes have replaced. */
  finish(): void {
    const { handle, lastRowid } = this;
    this.lastRowid = undefined;
    if (lastRowid !== undefined) {
      handle.query(`delete from temp.${CHANGE_LOG}`);
      handle.query(`insert into temp.${CHANGE_LOG} (rowid) values (?)`, [[lastRowid]]);
      handle.query(`delete from temp.${CHANGE_LOG}`);
    }
    this.clear();
  }

  clear(): void {
    if (this.recorded.length > 0) tryOr(() => this.handle.query(`delete from temp.${CHANGE_LOG}`), undefined);
    [this.recorded, this.taken] = [[], []];
  }
}
