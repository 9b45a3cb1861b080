import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { GridData, GridValue } from '../../../protocol/grid';
import { shownValue } from './shown-value';

const NARROWEST = 48;
const WIDEST = 380;
const PADDING = 20;
const SORT_MARK = 18;

interface ColumnWidths {
  /** In pixels: that of the row numbers, then each column's. */
  widths: number[];
  resize(column: number, width: number): void;
}

function fitted(canvas: CanvasRenderingContext2D, data: GridData, rows: GridValue[][]): number[] {
  // Cells use digits of one width, and a canvas cannot.
  const widthOf = (text: string) => Math.ceil(canvas.measureText(text.replace(/\d/g, '0')).width) + PADDING;
  const widths = data.columns.map((name, column) => {
    const cells = rows.map((row) => widthOf(shownValue(row[column] ?? null, data.strings).text));
    return Math.min(Math.max(NARROWEST, widthOf(name) + SORT_MARK, ...cells), WIDEST);
  });
  return [widthOf(String(data.rowCount)), ...widths];
}

/** Columns fit the first page, and widen for the rows that come into view, unless the user has set them. */
export function useColumnWidths(
  table: RefObject<HTMLElement>,
  data: GridData,
  visible: GridValue[][],
): ColumnWidths {
  const canvas = useMemo(() => document.createElement('canvas').getContext('2d')!, []);
  const [needed, setNeeded] = useState<number[]>([]);
  const [chosen, setChosen] = useState<Record<number, number>>({});

  useLayoutEffect(() => {
    const { fontSize, fontFamily } = getComputedStyle(table.current!);
    canvas.font = `600 ${fontSize} ${fontFamily}`;
    const widths = fitted(canvas, data, needed.length === 0 ? data.rows : visible);
    const widest = widths.map((width, index) => Math.max(width, needed[index] ?? 0));
    if (widest.some((width, index) => width !== needed[index])) setNeeded(widest);
  }, [visible[0], visible.at(-1)]);

  return {
    widths: needed.map((width, index) => chosen[index - 1] ?? width),
    resize: (column, width) => setChosen({ ...chosen, [column]: Math.max(width, NARROWEST) }),
  };
}
