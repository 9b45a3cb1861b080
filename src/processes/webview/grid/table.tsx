import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { GridData, GridView } from '../../../protocol/grid';
import type { CellEditing } from './cell-editor';
import { useColumnWidths } from './column-widths';
import { below, type Point } from './menu';
import type { Pages } from './pages';
import { cellId, Header, hitBy, Row } from './rows';
import { ROW_HEIGHT } from './scrolling';
import { extended, hasRow, HEADER, isIn, moved, only, toggled, widened, type Selection } from './selection';
import { useScroll } from './use-scroll';

interface TableProps {
  data: GridData;
  view: GridView;
  pages: Pages;
  rowCount: number;
  selection: Selection;
  onSelect(selection: Selection): void;
  onSort(column: number): void;
  onCopy(): void;
  onOpen(): void;
  editing: CellEditing | undefined;
  /** `orOpen` asks to open a value that cannot be edited. */
  onEdit(orOpen: boolean): void;
  onMenu(selection: Selection, at: Point): void;
}

/** Only the rows on screen exist. They stick to the viewport while an empty element scrolls behind them. */
export function Table(props: TableProps): JSX.Element {
  const { data, view, pages, rowCount, selection, editing, onSelect } = props;
  const columnCount = data.columns.length;
  const scroller = useRef<HTMLDivElement>(null);
  const isDragging = useRef(false);
  const { scale, top, viewport, scrollTo, onScroll, onWheel } = useScroll(scroller, rowCount);
  const rows = scale.visibleRows(top);
  const loaded = rows.map((row) => pages.row(row)).filter((values) => values !== undefined);
  const { widths, resize } = useColumnWidths(scroller, data, loaded);
  const activeId = cellId(data.id, selection.active);

  useLayoutEffect(() => scrollTo(0), [view]);
  useEffect(() => pages.want(rows[0] ?? 0, rows.at(-1) ?? 0), [pages, rows[0], rows.at(-1)]);

  function reveal({ active: { row, column } }: Selection): void {
    if (row !== HEADER) scrollTo(scale.revealing(row, top));
    const element = scroller.current!;
    const left = widths.slice(1, column + 1).reduce((sum, width) => sum + width, 0);
    const right = left + widths[0]! + widths[column + 1]!;
    element.scrollLeft = Math.min(left, Math.max(element.scrollLeft, right - element.clientWidth));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget) return;
    const { key, shiftKey } = event;
    const { active } = selection;
    const far = event.ctrlKey || event.metaKey;
    const pageRows = Math.max(Math.floor(viewport / ROW_HEIGHT), 1);
    const target = event.altKey ? undefined : moved(active, key, far, { rowCount, columnCount, pageRows });
    if (target) {
      const next = shiftKey ? extended(selection, target) : only(target);
      onSelect(next);
      reveal(next);
    } else if (far && !shiftKey && key.toLowerCase() === 'a' && rowCount > 0)
      onSelect(widened({ ...selection, rows: [[0, rowCount - 1]] }, columnCount));
    else if (far && !shiftKey && key.toLowerCase() === 'c') props.onCopy();
    else if (key === 'ContextMenu' || (key === 'F10' && shiftKey))
      props.onMenu(selection, below(document.getElementById(activeId) ?? scroller.current!));
    else if (key === 'F2' && active.row !== HEADER) props.onEdit(false);
    else if (key === ' ' && active.row !== HEADER) onSelect(widened(selection, columnCount));
    else if (key === ' ' || (key === 'Enter' && !far && !shiftKey))
      (active.row === HEADER ? props.onSort : props.onOpen)(active.column);
    else return;
    // The editor would also take the key, and move to another cell of the notebook.
    event.preventDefault();
    event.stopPropagation();
  }

  function onMouseDown(event: MouseEvent): void {
    const hit = hitBy(event);
    if (!hit || event.button !== 0) return;
    if (editing) return editing.onSave();
    if (event.ctrlKey || event.metaKey) return onSelect(widened(toggled(selection, hit.place), columnCount));
    const next = event.shiftKey ? extended(selection, hit.place) : only(hit.place);
    isDragging.current = true;
    onSelect(hit.isGutter ? widened(next, columnCount) : next);
  }

  function onMouseOver(event: MouseEvent): void {
    isDragging.current &&= event.buttons === 1;
    const hit = isDragging.current && hitBy(event);
    if (!hit) return;
    const next = extended(selection, hit.place);
    onSelect(hit.isGutter ? widened(next, columnCount) : next);
  }

  function onContextMenu(event: MouseEvent): void {
    event.preventDefault();
    event.stopPropagation();
    const hit = hitBy(event);
    if (!hit || editing) return;
    let next = hasRow(selection, hit.place.row) ? { ...selection, active: hit.place } : only(hit.place);
    if (hit.isGutter || !isIn(next.columns, hit.place.column)) next = widened(next, columnCount);
    props.onMenu(next, { x: event.clientX, y: event.clientY });
  }

  const isActiveShown = selection.active.row === HEADER || rows.includes(selection.active.row);
  return (
    <div
      ref={scroller}
      class="tg-table"
      role="grid"
      tabIndex={0}
      aria-label={data.strings.result}
      aria-readonly={!data.editable}
      aria-multiselectable
      aria-rowcount={rowCount + 1}
      aria-colcount={columnCount + 1}
      aria-activedescendant={isActiveShown ? activeId : undefined}
      style={{ '--tg-columns': widths.map((width) => `${width}px`).join(' ') }}
      onDblClick={(event) => hitBy(event) && !editing && props.onEdit(true)}
      onMouseUp={() => (isDragging.current = false)}
      {...{ onScroll, onWheel, onKeyDown, onMouseDown, onMouseOver, onContextMenu }}
    >
      <div role="presentation" class="tg-space" style={{ height: scale.height + ROW_HEIGHT }}>
        <div role="presentation" class="tg-window" style={{ height: viewport + ROW_HEIGHT }}>
          <Header {...{ data, selection }} sort={view.sort} onSort={props.onSort} onResize={resize} />
          <div role="rowgroup" style={{ marginTop: -(top % ROW_HEIGHT) }}>
            {rows.map((row) => (
              <Row key={row} {...{ data, row, selection, editing }} values={pages.row(row)} />
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}
