import { useRef, useState } from 'preact/hooks';
import type { GridView, Interval, TableColumn } from '../../../protocol/grid';
import type { CellEditing } from './cell-editor';
import type { Ask } from './host-link';
import type { CellPosition } from './selection';

export interface Edits {
  cell: CellEditing | undefined;
  /** While a row is being added. */
  newRow: TableColumn[] | undefined;
  /** Why the last change was refused. */
  error: string;
  /** False where the value cannot be edited. */
  begin(place: CellPosition): Promise<boolean>;
  setNull(place: CellPosition): void;
  beginRow(): void;
  addRow(texts: Record<string, string>): void;
  deleteRows(rows: Interval[]): void;
  close(): void;
}

/** A text area turns every line break into LF. */
const asTyped = (text: string) => text.replace(/\r\n?/g, '\n');

/** The state of editing in one grid. What was typed stays until it is saved or given up. */
export function useEdits(
  ask: Ask,
  view: GridView,
  onMessage: (message: string) => void,
  onClosed: () => void,
): Edits {
  const [cell, setCell] = useState<{ place: CellPosition; original: string; text: string }>();
  const [newRow, setNewRow] = useState<TableColumn[]>();
  const [error, setError] = useState('');
  const isSaving = useRef(false);
  const showError = ({ message }: Error) => setError(message);

  function close(): void {
    setCell(undefined);
    setNewRow(undefined);
    setError('');
  }

  function finish(message = ''): void {
    close();
    onMessage(message);
    onClosed();
  }

  function save(request: () => Promise<string>): void {
    if (isSaving.current) return;
    isSaving.current = true;
    setError('');
    void request()
      .then(finish, showError)
      .finally(() => (isSaving.current = false));
  }

  function saveCell({ place, original, text }: NonNullable<typeof cell>): void {
    if (text === asTyped(original)) return finish();
    const kept = original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
    save(() => ask('edit', { view, ...place, text: kept }));
  }

  return {
    cell: cell && {
      ...cell,
      isRefused: error !== '',
      onInput: (text) => setCell({ ...cell, text }),
      onSave: () => saveCell(cell),
      onCancel: () => finish(),
    },
    newRow,
    error,
    async begin(place) {
      close();
      const original = await ask('textToEdit', { view, ...place }).catch(showError);
      if (typeof original === 'string') setCell({ place, original, text: asTyped(original) });
      return original !== null;
    },
    setNull: (place) => save(() => ask('edit', { view, ...place, text: null })),
    beginRow() {
      close();
      ask('tableColumns', {}).then(setNewRow, showError);
    },
    addRow: (texts) => save(() => ask('addRow', { texts })),
    deleteRows: (rows) => save(() => ask('deleteRows', { view, rows })),
    close,
  };
}
