import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { GridStrings, TableColumn } from '../../../protocol/grid';

interface NewRowProps {
  strings: GridStrings;
  columns: TableColumn[];
  /** Only the columns that were filled in. The others get their defaults. */
  onAdd(texts: Record<string, string>): void;
  onCancel(): void;
}

/** A form, since a row that starts empty would break the table's constraints and validators. */
export function NewRow({ strings, columns, onAdd, onCancel }: NewRowProps): JSX.Element {
  const form = useRef<HTMLDivElement>(null);
  const inputs = () => [...form.current!.querySelectorAll('input')];
  useLayoutEffect(() => inputs()[0]?.focus({ preventScroll: true }), []);

  function add(): void {
    const entries = inputs().map(({ value }, at) => [columns[at]!.name, value] as const);
    onAdd(Object.fromEntries(entries.filter(([, text]) => text !== '')));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
    if (event.isComposing) return;
    if (event.key === 'Escape') onCancel();
    else if (event.key === 'Enter' && event.target instanceof HTMLInputElement) add();
  }

  return (
    <div
      ref={form}
      class="tg-toolbar tg-new-row"
      role="form"
      aria-label={strings.addRow}
      onKeyDown={onKeyDown}
    >
      {columns.map(({ name, type }) => (
        <label>
          {name}
          <input type="text" placeholder={type.toLowerCase()} spellcheck={false} />
        </label>
      ))}
      <button type="button" class="tg-button tg-primary" onClick={add}>
        {strings.add}
      </button>
      <button type="button" class="tg-button" onClick={onCancel}>
        {strings.cancel}
      </button>
    </div>
  );
}
