import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ChartKind, GridStrings } from '../../../protocol/grid';
import { Button } from './icon';
import { below, type Point } from './menu';

export type Display = 'table' | ChartKind;

const DISPLAYS: Display[] = ['table', 'bar', 'line', 'scatter'];
const TYPING_PAUSE_MS = 250;

interface ToolbarProps {
  strings: GridStrings;
  display: Display;
  status: string;
  onDisplay(display: Display): void;
  onFilter(filter: string): void;
  onExport(at: Point): void;
  onAddRow?(): void;
  undoLabel: string;
  onUndo?(): void;
}

export function Toolbar(props: ToolbarProps): JSX.Element {
  const { strings, onAddRow, onUndo } = props;
  const [filter, setFilter] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => props.onFilter(filter), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [filter]);

  /** In a notebook, plain letters, arrows and Enter are commands too. */
  function keepPlainKeys(event: KeyboardEvent): void {
    const isForEditor = event.ctrlKey || event.metaKey || event.altKey || /^(F\d+|Escape)$/.test(event.key);
    if (!isForEditor) event.stopPropagation();
  }

  return (
    <div class="tg-toolbar" onKeyDown={keepPlainKeys}>
      <input
        type="search"
        placeholder={strings.filter}
        aria-label={strings.filter}
        value={filter}
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
      />
      {DISPLAYS.map((display) => (
        <Button
          icon={display}
          label={strings[display]}
          pressed={display === props.display}
          onClick={() => props.onDisplay(display)}
        />
      ))}
      <Button
        icon="download"
        label={strings.export}
        opensMenu
        onClick={(button) => props.onExport(below(button))}
      />
      {onAddRow && <Button icon="add" label={strings.addRow} onClick={onAddRow} />}
      {onUndo && <Button icon="undo" label={props.undoLabel} wide onClick={onUndo} />}
      <span class="tg-status" role="status" title={props.status}>
        {props.status}
      </span>
    </div>
  );
}
