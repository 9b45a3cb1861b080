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

export type StoredValue =
  | null
  | number
  | string
  /** A number that JSON cannot carry: a 64-bit integer, or an infinity. */
  | { digits: string }
  | { hex: string; bytes: number };

/** A field type's text comes with what is stored, which charts draw. */
export type GridValue = StoredValue | { text: string; stored: StoredValue };

export interface TableColumn {
  name: string;
  type: string;
}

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
  /** Why a field type shows no text. */
  warning?: string;
}

export type ChartKind = 'bar' | 'line' | 'scatter';

/** An output. It holds its first page, so it shows at once, and still shows when its result is gone. */
export interface GridData extends GridPage {
  id: string;
  columns: string[];
  /** Its rows are those of one table. */
  editable?: boolean;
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
  /** Null where the value cannot be edited. */
  textToEdit(params: { view: GridView; row: number; column: number }): string | null;
  edit(params: { view: GridView; row: number; column: number; text: string | null }): string;
  tableColumns(params: object): TableColumn[];
  addRow(params: { texts: Record<string, string> }): string;
  deleteRows(params: { view: GridView; rows: Interval[] }): string;
  undo(params: object): string;
}

export type GridParams<Method extends keyof GridMethods> = Parameters<GridMethods[Method]>[0];

export interface GridEvent {
  grid: string;
  /** Its pages must be fetched again. */
  rowsChanged: boolean;
  canUndo: boolean;
  /** The change was made in the grid, not by an action. */
  isEdit?: boolean;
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

/** The editor translates these and sends them with each result. The grid fills in `{0}` and `{1}`. */
export const GRID_TEXTS = {
  result: 'Query result',
  oneRow: '1 row',
  rows: '{0} rows',
  rowsOf: '{0} of {1} rows',
  selected: '{0} selected',
  noRows: 'No rows.',
  filter: 'Filter rows',
  emptyText: '(empty)',
  blob: 'BLOB, {0} B',
  table: 'Table',
  bar: 'Bar chart',
  line: 'Line chart',
  scatter: 'Point chart',
  across: 'Horizontal axis',
  rowNumber: 'Row number',
  chartOf: '{0} by {1}',
  chartIsPartial: 'The first {0} of {1} rows are drawn.',
  nothingToChart: 'A chart needs a column of numbers besides the one on its horizontal axis.',
  export: 'Export',
  exportAs: 'Export as {0}…',
  copy: 'Copy',
  copyWithHeader: 'Copy with Header',
  openValue: 'Open Value',
  rowActions: 'Row Actions',
  undo: 'Undo Action',
  undoEdit: 'Undo Edit',
  editCell: 'Edit Cell',
  setNull: 'Set to NULL',
  addRow: 'Add Row',
  deleteRow: 'Delete Row',
  deleteRows: 'Delete {0} Rows',
  add: 'Add',
  cancel: 'Cancel',
  notEditable: 'Only the text or number of a column of the table can be edited.',
  disconnected: 'The rest of this result is no longer in memory. Run its query again.',
};

export type GridStrings = typeof GRID_TEXTS;
