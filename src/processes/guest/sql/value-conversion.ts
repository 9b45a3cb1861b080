import type { SqlValue } from '../../../model/sql';
import { toSqlValue } from '../../../protocol/sql-values';
import { SQLITE, type Pointer, type Sqlite } from './sqlite';

const { MAX_SAFE_INTEGER } = Number;
const { integer, real, text, blob, transient } = SQLITE;

/**
 * SQLite's `struct Mem` in this build: the 32-bit word of each field, then the bits of `flags` that tell its type. The
 * byte after `flags` is the encoding. The tests of UDFs' types fail if a new sql.js lays it out otherwise.
 */
const MEM = {
  low: 0,
  high: 1,
  start: 2,
  length: 3,
  flags: 4,
  kinds: 0x3f,
  text: 0x02,
  integer: 0x04,
} as const;

const fitsInteger = (value: number) => Number.isInteger(value) && value >= -(2 ** 63) && value < 2 ** 63;

/** The four ways that a value crosses between SQLite and JavaScript. */
export interface ValueConverter {
  column(statement: Pointer, index: number): SqlValue;
  bind(statement: Pointer, index: number, value: SqlValue): void;
  argument(value: Pointer): SqlValue;
  result(context: Pointer, value: unknown): void;
}

/** Closures over constants, so that V8 can inline the calls into WebAssembly. */
export function valueConverter({ c, heap }: Sqlite): ValueConverter {
  const {
    _sqlite3_column_type: columnType,
    _sqlite3_column_double: columnDouble,
    _sqlite3_column_text: columnText,
    _sqlite3_column_bytes: columnBytes,
    _sqlite3_value_type: valueType,
    _sqlite3_value_double: valueDouble,
    _sqlite3_value_text: valueText,
    _sqlite3_value_bytes: valueBytes,
    _sqlite3_result_int: resultInt,
    _sqlite3_result_double: resultDouble,
    _sqlite3_result_text: resultText,
  } = c;

  // This build reads no int64, so an integer that a double would round is read as its digits.
  function column(statement: Pointer, index: number): SqlValue {
    const type = columnType(statement, index);
    if (type === integer || type === real) {
      const number = columnDouble(statement, index);
      if (type === real || Math.abs(number) <= MAX_SAFE_INTEGER) return number;
      return BigInt(heap.terminatedText(columnText(statement, index)));
    }
    if (type === text) return heap.text(columnText(statement, index), columnBytes(statement, index));
    return type === blob
      ? heap.copyOf(c._sqlite3_column_blob(statement, index), columnBytes(statement, index))
      : null;
  }

  /** Small integers and text are read where they lie: each call to ask for them costs as much as a simple UDF. */
  function argument(value: Pointer): SqlValue {
    const words = heap.words();
    const at = value >>> 2;
    const kind = words[at + MEM.flags]! & MEM.kinds;
    if (kind === MEM.integer) {
      const low = words[at + MEM.low]!;
      if (words[at + MEM.high] === low >> 31) return low;
    } else if (kind === MEM.text && ((words[at + MEM.flags]! >> 16) & 0xff) === SQLITE.utf8) {
      return heap.text(words[at + MEM.start]!, words[at + MEM.length]!);
    }
    return askedArgument(value);
  }

  function askedArgument(value: Pointer): SqlValue {
    const type = valueType(value);
    if (type === integer || type === real) {
      const number = valueDouble(value);
      if (type === real || Math.abs(number) <= MAX_SAFE_INTEGER) return number;
      return BigInt(heap.terminatedText(valueText(value)));
    }
    if (type === text) return heap.text(valueText(value), valueBytes(value));
    return type === blob ? heap.copyOf(c._sqlite3_value_blob(value), valueBytes(value)) : null;
  }

  function result(context: Pointer, value: unknown): void {
    if (typeof value === 'number') {
      if ((value | 0) === value) resultInt(context, value);
      else if (fitsInteger(value)) c._sqlite3_result_int64(context, BigInt(value));
      else resultDouble(context, value);
    } else if (typeof value === 'string') {
      // Text that SQLite measures itself is known to end in a NUL, which spares its next reader a copy.
      const length = heap.putPlainText(value) ? -1 : heap.putText(value);
      resultText(context, heap.scratch, length, transient);
    } else rareResult(context, toSqlValue(value));
  }

  function rareResult(context: Pointer, value: SqlValue): void {
    if (value === null) c._sqlite3_result_null(context);
    else if (typeof value === 'bigint') c._sqlite3_result_int64(context, value);
    else if (typeof value !== 'object') result(context, value);
    else {
      const length = heap.putBytes(value);
      c._sqlite3_result_blob(context, heap.scratch, length, transient);
    }
  }

  /** A parameter that is left unbound is NULL. */
  function bind(statement: Pointer, index: number, value: SqlValue): void {
    if (typeof value === 'number' && (value | 0) === value) c._sqlite3_bind_int(statement, index, value);
    else if (typeof value === 'number' && !fitsInteger(value))
      c._sqlite3_bind_double(statement, index, value);
    else if (typeof value === 'number' || typeof value === 'bigint') {
      c._sqlite3_bind_int64(statement, index, BigInt(value));
    } else if (typeof value === 'string') {
      const length = heap.putText(value);
      c._sqlite3_bind_text(statement, index, heap.scratch, length, transient);
    } else if (value) {
      const length = heap.putBytes(value);
      c._sqlite3_bind_blob(statement, index, heap.scratch, length, transient);
    }
  }

  return { column, bind, argument, result };
}
