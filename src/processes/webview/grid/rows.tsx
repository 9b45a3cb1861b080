import type { JSX } from 'preact';
import type { GridData, GridValue, GridView } from '../../../protocol/grid';
import { CellEditor, type CellEditing } from './cell-editor';
import { Icon } from './icon';
import { hasRow, HEADER, isIn, type CellPosition, type Selection } from './selection';
import { isNumeric, shownValue } from './shown-value';

/** The column of row numbers. */
const GUTTER = -1;

export function cellId(grid: string, { row, column }: CellPosition): string {
  return `tg-${grid}-${row}-${column}`;
}

/** The cell under the mouse, unless it is in the header. A row's number stands for its first cell. */
export function hitBy({ target }: MouseEvent): { place: CellPosition; isGutter: boolean } | undefined {
  const cell = (target as Element).closest<HTMLElement>('[data-column]');
  const [row, column] = [Number(cell?.parentElement!.dataset.row), Number(cell?.dataset.column)];
  if (!cell || row === HEADER) return undefined;
  return { place: { row, column: Math.max(column, 0) }, isGutter: column === GUTTER };
}

const activeMark = ({ active }: Selection, row: number, column: number) =>
  active.row === row && active.column === column ? 'tg-active' : '';

interface HeaderProps {
  data: GridData;
  sort: GridView['sort'];
  selection: Selection;
  onSort(column: number): void;
  onResize(column: number, width: number): void;
}

export function Header({ data, sort, selection, onSort, onResize }: HeaderProps): JSX.Element {
  const direction = sort?.descending ? 'descending' : 'ascending';
  function drag(
    column: number,
    { currentTarget, pointerId, clientX }: JSX.TargetedPointerEvent<HTMLElement>,
  ) {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    onResize(column, clientX - currentTarget.parentElement!.getBoundingClientRect().left);
  }
  return (
    <div role="row" class="tg-row tg-header" aria-rowindex={1} data-row={HEADER}>
      <div role="columnheader" class="tg-gutter" aria-label={data.strings.rowNumber} />
      {data.columns.map((name, column) => (
        <div
          role="columnheader"
          id={cellId(data.id, { row: HEADER, column })}
          class={`${isNumeric(data.rows, column) ? 'tg-number' : ''} ${activeMark(selection, HEADER, column)}`}
          title={name}
          aria-sort={sort?.column === column ? direction : 'none'}
          data-column={column}
          onClick={() => onSort(column)}
        >
          <span class="tg-name">{name}</span>
          {sort?.column === column && <Icon name={direction} />}
          <span
            class="tg-resizer"
            onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
            onPointerMove={(event) => drag(column, event)}
            onClick={(event) => event.stopPropagation()}
          />
        </div>
      ))}
    </div>
  );
}

interface RowProps {
  data: GridData;
  row: number;
  /** Undefined while its page is on the way. */
  values: GridValue[] | undefined;
  selection: Selection;
  editing: CellEditing | undefined;
}

export function Row({ data, row, values, selection, editing }: RowProps): JSX.Element {
  const isSelected = hasRow(selection, row);
  return (
    <div role="row" class="tg-row" aria-rowindex={row + 2} aria-busy={!values} data-row={row}>
      <div role="rowheader" class={`tg-gutter ${isSelected ? 'tg-marked' : ''}`} data-column={GUTTER}>
        {row + 1}
      </div>
      {data.columns.map((name, column) => {
        const shown = values && shownValue(values[column] ?? null, data.strings);
        return (
          <div
            role="gridcell"
            id={cellId(data.id, { row, column })}
            class={`tg-${shown?.kind ?? 'pending'} ${activeMark(selection, row, column)}`}
            title={shown && shown.text.length > 16 ? shown.text : undefined}
            aria-selected={isSelected && isIn(selection.columns, column)}
            data-column={column}
          >
            {editing?.place.row === row && editing.place.column === column ? (
              <CellEditor {...editing} label={name} />
            ) : (
              <span>{shown?.text}</span>
            )}
          </div>
        );
      })}
    </div>
  );
}
