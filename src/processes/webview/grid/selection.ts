import type { GridSelection, Interval } from '../../../protocol/grid';

/** The header is row -1. */
export interface CellPosition {
  row: number;
  column: number;
}

export const HEADER = -1;

export interface Selection extends GridSelection {
  /** Where the keyboard is. */
  active: CellPosition;
  /** Where a range that Shift extends began. */
  anchor: CellPosition;
}

const between = (a: number, b: number): Interval => [Math.min(a, b), Math.max(a, b)];

export const isIn = ([first, last]: Interval, index: number): boolean => first <= index && index <= last;

export function hasRow({ rows }: GridSelection, row: number): boolean {
  return rows.some((interval) => isIn(interval, row));
}

export function only(place: CellPosition): Selection {
  const rows = place.row === HEADER ? [] : [between(place.row, place.row)];
  return { active: place, anchor: place, rows, columns: between(place.column, place.column) };
}

export function extended({ anchor }: Selection, place: CellPosition): Selection {
  if (anchor.row === HEADER || place.row === HEADER) return only(place);
  return {
    active: place,
    anchor,
    rows: [between(anchor.row, place.row)],
    columns: between(anchor.column, place.column),
  };
}

export function widened(selection: Selection, columnCount: number): Selection {
  return { ...selection, columns: [0, columnCount - 1] };
}

/** Adds the row to the selection, or takes it out. */
export function toggled(selection: Selection, place: CellPosition): Selection {
  const { row } = place;
  const rows = hasRow(selection, row)
    ? without(selection.rows, row)
    : joined([...selection.rows, [row, row]]);
  return { ...selection, active: place, anchor: place, rows };
}

function without(intervals: Interval[], row: number): Interval[] {
  return intervals
    .flatMap(([first, last]): Interval[] => [
      [first, Math.min(last, row - 1)],
      [Math.max(first, row + 1), last],
    ])
    .filter(([first, last]) => first <= last);
}

function joined(intervals: Interval[]): Interval[] {
  const result: Interval[] = [];
  for (const interval of intervals.toSorted((a, b) => a[0] - b[0])) {
    const previous = result.at(-1);
    if (previous && previous[1] + 1 >= interval[0]) result[result.length - 1] = [previous[0], interval[1]];
    else result.push(interval);
  }
  return result;
}

interface Extent {
  rowCount: number;
  columnCount: number;
  /** How many rows Page Down moves. */
  pageRows: number;
}

/** Where a key leads from `place`. `far` is Ctrl or Cmd. Undefined: the key is not one that moves. */
export function moved(
  place: CellPosition,
  key: string,
  far: boolean,
  extent: Extent,
): CellPosition | undefined {
  const [lastRow, lastColumn] = [extent.rowCount - 1, extent.columnCount - 1];
  const { row, column } = place;
  const targets: Record<string, Partial<CellPosition>> = {
    ArrowUp: { row: far ? 0 : row - 1 },
    ArrowDown: { row: far ? lastRow : row + 1 },
    ArrowLeft: { column: far ? 0 : column - 1 },
    ArrowRight: { column: far ? lastColumn : column + 1 },
    PageUp: { row: Math.max(row - extent.pageRows, 0) },
    PageDown: { row: row + extent.pageRows },
    Home: { row: far ? 0 : row, column: 0 },
    End: { row: far ? lastRow : row, column: lastColumn },
  };
  if (!Object.hasOwn(targets, key)) return undefined;
  const target = { ...place, ...targets[key] };
  return {
    row: Math.max(HEADER, Math.min(target.row, lastRow)),
    column: Math.max(0, Math.min(target.column, lastColumn)),
  };
}
