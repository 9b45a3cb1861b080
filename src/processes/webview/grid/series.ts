import type { ChartKind, GridValue } from '../../../protocol/grid';
import { isNumeric, numberIn } from './shown-value';

/** In place of a column: plot against each row's position. */
export const ROW_NUMBER = -1;

const KEY_NAME = /^(_?id|rowid|.*_id)$/i;

export interface Plot {
  /** Each row's place on the horizontal axis. */
  across: (GridValue | undefined)[];
  /** Whether that axis is a number line, rather than a list of labels. */
  isLinear: boolean;
  series: { name: string; values: (number | null)[] }[];
}

function numericColumns(columns: string[], rows: GridValue[][]): number[] {
  return [...columns.keys()].filter((column) => isNumeric(rows, column));
}

/** Keys are numbers, but nobody wants them drawn where there is anything else to draw. */
function withoutKeys(columns: string[], candidates: number[]): number[] {
  const measures = candidates.filter((column) => !KEY_NAME.test(columns[column]!));
  return measures.length > 0 ? measures : candidates;
}

/** Points compare two measures. Bars and lines go along the first column of labels, else the first of all. */
export function defaultAcross(kind: ChartKind, columns: string[], rows: GridValue[][]): number {
  const numeric = numericColumns(columns, rows);
  const measures = withoutKeys(columns, numeric);
  if (kind === 'scatter' && measures.length > 1) return measures[0]!;
  const labels = [...columns.keys()].find((column) => !numeric.includes(column));
  return labels ?? (columns.length > 1 ? 0 : ROW_NUMBER);
}

/** An axis of whole numbers has no tick between two, and one of years has no thousands separator. */
export function ticksFor(values: (number | null | undefined)[]): {
  precision?: number;
  format?: Intl.NumberFormatOptions;
} {
  const numbers = values.filter((value) => typeof value === 'number');
  if (!numbers.every(Number.isInteger)) return {};
  const mayBeYears = numbers.every((value) => value >= 1000 && value <= 2999);
  return { precision: 0, ...(mayBeYears && { format: { useGrouping: false } }) };
}

export function plotOf(kind: ChartKind, columns: string[], rows: GridValue[][], across: number): Plot {
  const others = numericColumns(columns, rows).filter((column) => column !== across);
  const finite = (value = NaN) => (Number.isFinite(value) ? value : null);
  return {
    across: rows.map((row, index) => (across === ROW_NUMBER ? index + 1 : row[across])),
    isLinear: kind !== 'bar' && (across === ROW_NUMBER || isNumeric(rows, across)),
    series: withoutKeys(columns, others).map((column) => ({
      name: columns[column]!,
      values: rows.map((row) => finite(numberIn(row[column]))),
    })),
  };
}
