// What the editor and the result grid say to each other. All of it survives JSON.

export const GRID_MIME = 'application/vnd.toolcrib.grid+json';

export const GRID_LIMITS = {
  pageRows: 100,
  chartRows: 2000,
  /** A cell shows this much of a text. Copies and exports have all of it. */
  shownCharacters: 300,
  shownBytes: 16,
  copiedCells: 1_000_000,
  actionRows: 10_000,
} as const;

export type GridValue =
  | null
  | number
  | string
  /** A number that JSON cannot carry: a 64-bit integer, or an infinity. */
  | { digits: string }
  | { hex: string; bytes: number };

export interface GridView {
  sort?: { column: number; descending: boolean; locale?: string };
  /** Keeps the rows that have this text in any column. */
  filter: string;
}

/** From `first` to `last`, both included. */
export type Interval = readonly [first: number, last: number];

/** Rows are positions in a view. Their intervals are in order, and never touch. */
export interface GridSelection {
  rows: Interval[];
  columns: Interval;
}

export function countIn(intervals: readonly Interval[]): number {
  return intervals.reduce((count, [first, last]) => count + last - first + 1, 0);
}

export interface GridPage {
  rows: GridValue[][];
  /** Of the whole view. */
  rowCount: number;
}

export type ChartKind = 'bar' | 'line' | 'scatter';

/** An output. It holds its first page, so it shows at once, and still shows when its result is gone. */
export interface GridData extends GridPage {
  id: string;
  columns: string[];
  /** Shows this chart at first, rather than the table. */
  chart?: ChartKind;
  locale: string;
  strings: GridStrings;
}

export interface RowActions {
  /** An `id` is a `scriptId`. */
  actions: { id: string; name: string; description: string }[];
  /** Why there are none. */
  reason?: string;
}

export type ExportFormat = 'csv' | 'json' | 'markdown';

/** What the editor answers. Each request also has `grid`, its grid's id. A `string` answer is for the status line. */
export interface GridMethods {
  page(params: { view: GridView; offset: number; limit: number }): GridPage;
  copy(params: { view: GridView; selection: GridSelection; withHeader: boolean }): string;
  open(params: { view: GridView; row: number; column: number }): string;
  export(params: { view: GridView; format: ExportFormat }): string;
  actions(params: object): RowActions;
  act(params: { view: GridView; rows: Interval[]; action: string }): string;
  undo(params: object): string;
}

export type GridParams<Method extends keyof GridMethods> = Parameters<GridMethods[Method]>[0];

export interface GridEvent {
  grid: string;
  /** Its pages must be fetched again. */
  rowsChanged: boolean;
  canUndo: boolean;
}

/** What the editor tells a page of grids. */
export interface GridEvents {
  changed(event: GridEvent): void;
}

/** What the editor of a database file shows: one table's grid, or a message. */
export interface ViewerState {
  tables: string[];
  table?: string;
  grid?: GridData;
  message?: string;
  strings: { table: string; query: string; refresh: string };
}

export type ViewerRequest = { viewer: 'ready' | 'load' | 'query'; table?: string };

/** Translated by the editor. `{0}` and `{1}` are filled in by the grid. */
export interface GridStrings {
  result: string;
  oneRow: string;
  rows: string;
  rowsOf: string;
  selected: string;
  noRows: string;
  filter: string;
  emptyText: string;
  blob: string;
  table: string;
  bar: string;
  line: string;
  scatter: string;
  across: string;
  rowNumber: string;
  chartOf: string;
  chartIsPartial: string;
  nothingToChart: string;
  export: string;
  exportAs: string;
  copy: string;
  copyWithHeader: string;
  openValue: string;
  rowActions: string;
  undo: string;
  disconnected: string;
}
