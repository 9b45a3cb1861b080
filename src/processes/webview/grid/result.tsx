import type { JSX } from 'preact';
import { useEffect, useMemo, useReducer, useRef, useState } from 'preact/hooks';
import { countIn, type ExportFormat, type GridData, type GridView } from '../../../protocol/grid';
import { ResultChart } from './chart';
import type { HostLink } from './host-link';
import { Menu, type MenuItem, type OpenMenu, type Point } from './menu';
import { NewRow } from './new-row';
import { Pages } from './pages';
import { HEADER, only, type Selection } from './selection';
import { Table } from './table';
import { Toolbar, type Display } from './toolbar';
import { fill } from './shown-value';
import { useEdits } from './use-edits';

const FORMATS: Record<ExportFormat, string> = { csv: 'CSV', json: 'JSON', markdown: 'Markdown' };
const FIRST_VIEW: GridView = { filter: '' };

function countText({ strings, locale }: GridData, shown: number, total: number, selected: number): string {
  const digits = (count: number) => count.toLocaleString(locale);
  const all = total === 1 ? strings.oneRow : fill(strings.rows, digits(total));
  const count = shown === total ? all : fill(strings.rowsOf, digits(shown), digits(total));
  return selected > 1 ? `${count} · ${fill(strings.selected, digits(selected))}` : count;
}

/** One statement's result: its toolbar, its table or chart, and their menus. */
export function Result({ data, link }: { data: GridData; link: HostLink }): JSX.Element {
  const { strings } = data;
  const ask = useMemo(() => link.askFor(data), []);
  const [view, setView] = useState(FIRST_VIEW);
  const [display, setDisplay] = useState<Display>(data.chart ?? 'table');
  const [selection, setSelection] = useState(only({ row: HEADER, column: 0 }));
  const [menu, setMenu] = useState<OpenMenu>();
  const [message, setMessage] = useState('');
  const [undoLabel, setUndoLabel] = useState('');
  const root = useRef<HTMLDivElement>(null);
  const focusTable = () =>
    root.current?.querySelector<HTMLElement>('.tg-table')?.focus({ preventScroll: true });
  const edits = useEdits(ask, view, setMessage, focusTable);
  const [revision, revise] = useReducer((count: number, _: void) => count + 1, 0);
  const [, redraw] = useReducer((count: number, _: void) => count + 1, 0);

  const pages = useMemo(() => {
    const firstPage = !view.sort && view.filter === '' && revision === 0 ? data : undefined;
    return new Pages((offset, limit) => ask('page', { view, offset, limit }), redraw, firstPage);
  }, [view, revision]);
  // The old counts stand until the new view answers, so that the output does not collapse meanwhile.
  const counts = useRef({ shown: data.rowCount, total: data.rowCount }).current;
  counts.shown = pages.rowCount ?? counts.shown;
  if (view.filter === '') counts.total = pages.rowCount ?? counts.total;

  useEffect(() => pages.want(0, 0), [display === 'table' ? undefined : pages]);
  useEffect(
    () =>
      link.follow(data.id, (event) => {
        setUndoLabel(!event.canUndo ? '' : event.isEdit ? strings.undoEdit : strings.undo);
        if (!event.rowsChanged) return;
        revise();
        edits.close();
        // A change can move rows. The positions in the selection and in an open menu would then mean other rows.
        setMenu(undefined);
        setSelection(({ active }) => ({ ...only(active), rows: [] }));
      }),
    [],
  );

  function report(request: Promise<string>): void {
    setMessage('');
    request.then(setMessage, (error: Error) => setMessage(error.message));
  }

  function changeView(change: (view: GridView) => GridView): void {
    setView(change);
    edits.close();
    setSelection(({ active }) => only({ row: HEADER, column: active.column }));
    setMessage('');
  }

  function sortBy(column: number): void {
    const { sort } = view;
    const isSame = sort?.column === column;
    const next = isSame && sort.descending ? undefined : { column, descending: isSame, locale: data.locale };
    changeView((current) => ({ ...current, sort: next }));
    setSelection(only({ row: HEADER, column }));
  }

  function copy({ rows, columns }: Selection, withHeader: boolean): void {
    if (rows.length > 0) report(ask('copy', { view, selection: { rows, columns }, withHeader }));
  }

  async function edit({ active }: Selection, orOpen: boolean): Promise<void> {
    if (data.editable && (await edits.begin(active))) return;
    if (orOpen) report(ask('open', { view, ...active }));
    else setMessage(strings.notEditable);
  }

  function editItems(chosen: Selection): MenuItem[] {
    const count = countIn(chosen.rows);
    const remove =
      count === 1 ? strings.deleteRow : fill(strings.deleteRows, count.toLocaleString(data.locale));
    return [
      { label: strings.editCell, startsGroup: true, run: () => void edit(chosen, false) },
      { label: strings.setNull, run: () => edits.setNull(chosen.active) },
      { label: remove, run: () => edits.deleteRows(chosen.rows) },
    ];
  }

  async function openRowMenu(chosen: Selection, at: Point): Promise<void> {
    if (chosen.rows.length === 0 || chosen.active.row === HEADER) return;
    setSelection(chosen);
    const { actions, reason } = await ask('actions', {}).catch(({ message }: Error) => ({
      actions: [],
      reason: message,
    }));
    const actionItems = actions.map(({ id, name, description }): MenuItem => {
      const run = () => report(ask('act', { view, rows: chosen.rows, action: id }));
      return { label: name, detail: description, icon: 'action', run };
    });
    const [first = { label: reason ?? '' }, ...others] = actionItems;
    const items: MenuItem[] = [
      { label: strings.copy, run: () => copy(chosen, false) },
      { label: strings.copyWithHeader, run: () => copy(chosen, true) },
      { label: strings.openValue, run: () => report(ask('open', { view, ...chosen.active })) },
      { ...first, startsGroup: true },
      ...others,
      ...(data.editable ? editItems(chosen) : []),
    ];
    setMenu({ label: strings.rowActions, at, items });
  }

  function openExportMenu(at: Point): void {
    const items = (Object.keys(FORMATS) as ExportFormat[]).map((format) => ({
      label: fill(strings.exportAs, FORMATS[format]),
      run: () => report(ask('export', { view, format })),
    }));
    setMenu({ label: strings.export, at, items });
  }

  const problem = edits.error || (display === 'table' && (pages.error ?? pages.warning));
  const count = countText(data, counts.shown, counts.total, countIn(selection.rows));
  return (
    <div ref={root} class="tg-result">
      <Toolbar
        {...{ strings, display, undoLabel }}
        status={[count, message].filter(Boolean).join(' · ')}
        onDisplay={setDisplay}
        onFilter={(filter) => filter !== view.filter && changeView((current) => ({ ...current, filter }))}
        onExport={openExportMenu}
        onAddRow={data.editable ? () => edits.beginRow() : undefined}
        onUndo={undoLabel ? () => report(ask('undo', {})) : undefined}
      />
      {edits.newRow && (
        <NewRow
          strings={strings}
          columns={edits.newRow}
          onAdd={(texts) => edits.addRow(texts)}
          onCancel={() => edits.close()}
        />
      )}
      {display === 'table' ? (
        <Table
          {...{ data, view, pages, selection }}
          rowCount={counts.shown}
          onSelect={setSelection}
          onSort={sortBy}
          onCopy={() => copy(selection, false)}
          onOpen={() => report(ask('open', { view, ...selection.active }))}
          editing={edits.cell}
          onEdit={(orOpen) => void edit(selection, orOpen)}
          onMenu={(chosen, at) => void openRowMenu(chosen, at)}
        />
      ) : (
        <ResultChart {...{ data, ask, view, revision }} kind={display} />
      )}
      {display === 'table' && counts.shown === 0 && <p class="tg-note">{strings.noRows}</p>}
      {problem && (
        <p class="tg-note tg-error" role="alert">
          {problem}
        </p>
      )}
      {menu && <Menu {...menu} onClose={() => setMenu(undefined)} />}
    </div>
  );
}
