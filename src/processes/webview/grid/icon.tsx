import add from '@vscode/codicons/src/icons/add.svg';
import ascending from '@vscode/codicons/src/icons/arrow-up.svg';
import descending from '@vscode/codicons/src/icons/arrow-down.svg';
import undo from '@vscode/codicons/src/icons/discard.svg';
import download from '@vscode/codicons/src/icons/desktop-download.svg';
import bar from '@vscode/codicons/src/icons/graph.svg';
import line from '@vscode/codicons/src/icons/graph-line.svg';
import scatter from '@vscode/codicons/src/icons/graph-scatter.svg';
import notebook from '@vscode/codicons/src/icons/notebook.svg';
import refresh from '@vscode/codicons/src/icons/refresh.svg';
import table from '@vscode/codicons/src/icons/table.svg';
import action from '@vscode/codicons/src/icons/symbol-event.svg';
import type { JSX } from 'preact';

const ICONS = {
  action,
  add,
  ascending,
  bar,
  descending,
  download,
  line,
  notebook,
  refresh,
  scatter,
  table,
  undo,
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return <span class="tg-icon" aria-hidden style={{ maskImage: `url(${JSON.stringify(ICONS[name])})` }} />;
}

interface ButtonProps {
  icon: IconName;
  label: string;
  /** Shows the label beside the icon. */
  wide?: boolean;
  pressed?: boolean;
  opensMenu?: boolean;
  onClick(button: HTMLElement): void;
}

export function Button({ icon, label, wide, pressed, opensMenu, onClick }: ButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class="tg-button"
      title={wide ? undefined : label}
      aria-label={label}
      aria-pressed={pressed}
      aria-haspopup={opensMenu ? 'menu' : undefined}
      onClick={({ currentTarget }) => onClick(currentTarget)}
    >
      <Icon name={icon} />
      {wide && label}
    </button>
  );
}
