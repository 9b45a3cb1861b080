import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { CellPosition } from './selection';

export interface CellEditing {
  place: CellPosition;
  text: string;
  isRefused: boolean;
  onInput(text: string): void;
  onSave(): void;
  onCancel(): void;
}

const stop = (event: Event) => event.stopPropagation();

/** A text area, since an input would drop the line breaks of a value. */
export function CellEditor({ label, ...editing }: CellEditing & { label: string }): JSX.Element {
  const element = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    element.current!.focus({ preventScroll: true });
    element.current!.select();
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    // The table and the notebook would take plain keys for commands. The editor must see the clipboard's keys.
    const isClipboard = (event.ctrlKey || event.metaKey) && /^[cvx]$/i.test(event.key);
    if (!isClipboard) event.stopPropagation();
    if (event.isComposing) return;
    if (event.key === 'Escape') editing.onCancel();
    else if ((event.key === 'Enter' && !event.shiftKey) || event.key === 'Tab') editing.onSave();
    else return;
    event.preventDefault();
  }

  return (
    <textarea
      ref={element}
      class="tg-editor"
      rows={1}
      wrap="off"
      spellcheck={false}
      aria-label={label}
      aria-invalid={editing.isRefused}
      value={editing.text}
      onInput={({ currentTarget }) => editing.onInput(currentTarget.value)}
      onKeyDown={onKeyDown}
      onMouseDown={stop}
      onDblClick={stop}
      onContextMenu={stop}
    />
  );
}
