import type { ErrorInfo } from '../base/errors';

/** An INTEGER is a number, or a BigInt past 2^53. */
export type SqlValue = null | number | bigint | string | Uint8Array;

export const OPERATIONS = ['insert', 'update', 'delete'] as const;
export type Operation = (typeof OPERATIONS)[number];

/** Where a statement stands in its cell's text: offsets, and the line of `start`, from 1. */
export interface StatementRange {
  start: number;
  end: number;
  line: number;
}

/** Whether row actions can run on a result's rows, and if not, why. */
export type RowSource =
  | { table: string; reason?: undefined }
  | { table?: undefined; reason: 'not-a-query' | 'several-tables' | 'no-table' | 'summary' | 'read-only' };

/** What one statement gave. Its rows stay in the guest, under `id`. */
export interface StatementResult {
  id: number;
  span: StatementRange;
  /** Empty for a statement that returns nothing. A query without rows still has them. */
  columns: string[];
  rowCount: number;
  /** Rows that the statement itself inserted, updated or deleted. */
  changes: number;
  source: RowSource;
}

/** An order and a selection of a result's rows. */
export interface View {
  /** NULL, numbers, text, blobs, as in SQLite; but text as a dictionary of `locale` has it, with 9 before 10. */
  sort?: { column: number; descending?: boolean; locale?: string };
  /** Keeps the rows where the text of any value contains this, in any case. `null` also finds NULL. */
  filter?: string;
}

export interface PageRequest extends View {
  offset: number;
  limit: number;
  /** Cuts longer text and blobs to this length, for display. */
  longestValue?: number;
  /** Also asks for the text that field types give their columns. */
  formatted?: boolean;
}

export interface Page {
  /** Fewer than `limit` at the end, and where the rows are very large. Never none while `offset < total`. */
  rows: SqlValue[][];
  /** Each row's place in the result as the query gave it, from 0. Row actions take these. */
  positions: number[];
  /** How many rows pass the filter. */
  total: number;
  /** The values that `longestValue` cut: the index in `rows`, the column, and the whole length. */
  cut: [row: number, column: number, length: number][];
  /** What to show for the values that have a field type. */
  formatted?: [row: number, column: number, text: string][];
  /** Why a field type gave no text. */
  formatError?: ErrorInfo;
}

export interface ColumnInfo {
  name: string;
  /** As declared; may be empty. */
  type: string;
  notNull: boolean;
  primaryKey: boolean;
}

export interface IndexInfo {
  name: string;
  unique: boolean;
  /** Null stands for an expression. */
  columns: (string | null)[];
}

export interface TableInfo {
  name: string;
  kind: 'table' | 'view' | 'virtual';
  temporary: boolean;
  columns: ColumnInfo[];
  indexes: IndexInfo[];
  /** Why it cannot be read, such as a module that is missing here. */
  problem?: string;
}

/** A name as it can stand in any statement. */
export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
