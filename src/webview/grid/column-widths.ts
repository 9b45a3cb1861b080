import type { GridData } from '../../protocol/grid';
import { shownValue } from './values';

export const NARROWEST = 48;
const WIDEST = 380;
const PADDING = 20;
const SORT_MARK = 18;

/** Widths in pixels that fit the first page: the row numbers', then each column's. */
export function fittedWidths({ columns, rows, rowCount, strings }: GridData, font: string): number[] {
  const canvas = document.createElement('canvas').getContext('2d')!;
  canvas.font = font;
  // Cells use digits of one width, and a canvas cannot.
  const widthOf = (text: string) => Math.ceil(canvas.measureText(text.replace(/\d/g, '0')).width) + PADDING;
  const widths = columns.map((name, column) => {
    const cells = rows.map((row) => {
      const { kind, text } = shownValue(row[column] ?? null, strings);
      // Numbers tend to grow down a long result.
      return widthOf(kind === 'number' && rowCount > rows.length ? `${text}00000` : text);
    });
    return Math.min(Math.max(NARROWEST, widthOf(name) + SORT_MARK, ...cells), WIDEST);
  });
  return [widthOf(String(rowCount)), ...widths];
}
