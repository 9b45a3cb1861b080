import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Icon } from '../controls';
import { t } from '../host';

interface Row {
  id: string;
  level: number;
  position: number;
  siblings: number;
  name?: string;
  value?: unknown;
  /** Set for an object or a list that holds something. */
  isOpen?: boolean;
  /** Set for the row that stands for the rest of its parent. */
  more?: { parent: string; left: number };
}

const PAGE = 100;
const OPEN_LEVELS = 2;
const OPEN_ROWS = 200;
const LONGEST_TEXT = 2000;

const isBranch = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** The rows in sight. Only what is open is walked, so a huge result costs little. */
function rowsOf(root: object, toggled: Set<string>, pages: Map<string, number>): Row[] {
  const rows: Row[] = [];
  let openBudget = OPEN_ROWS;
  const walk = (branch: object, parent: string, level: number, isOpenByDefault: boolean) => {
    const keys = Object.keys(branch);
    const limit = PAGE * (pages.get(parent) ?? 1);
    keys.slice(0, limit).forEach((name, index) => {
      const value = (branch as Record<string, unknown>)[name];
      const id = `${parent}/${index}`;
      const size = isBranch(value) ? Object.keys(value).length : 0;
      const startsOpen =
        size > 0 && isOpenByDefault && level <= OPEN_LEVELS && (openBudget -= Math.min(size, PAGE)) >= 0;
      const isOpen = size > 0 ? startsOpen !== toggled.has(id) : undefined;
      rows.push({ id, level, position: index + 1, siblings: keys.length, name, value, isOpen });
      if (isOpen) walk(value as object, id, level + 1, startsOpen);
    });
    const more = { parent, left: keys.length - limit };
    if (more.left > 0)
      rows.push({ id: `${parent}/${limit}`, level, position: limit + 1, siblings: keys.length, more });
  };
  walk(root, '', 1, true);
  return rows;
}

function Summary({ value }: { value: unknown }): VNode {
  if (isBranch(value))
    return (
      <span class="note">
        {Array.isArray(value) ? `[${value.length || ''}]` : `{${Object.keys(value).length || ''}}`}
      </span>
    );
  if (typeof value !== 'string') return <span class={typeof value}>{String(value)}</span>;
  return (
    <span class="string">"{value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT)}…` : value}"</span>
  );
}

export function Tree({ value }: { value: object }): VNode {
  const [toggled, setToggled] = useState(new Set<string>());
  const [pages, setPages] = useState(new Map<string, number>());
  const [activeId, setActiveId] = useState('/0');
  const rows = useMemo(() => rowsOf(value, toggled, pages), [value, toggled, pages]);

  function activate({ id, more, isOpen }: Row): void {
    setActiveId(id);
    if (more) setPages(new Map(pages).set(more.parent, (pages.get(more.parent) ?? 1) + 1));
    else if (isOpen !== undefined)
      setToggled(new Set(toggled.has(id) ? [...toggled].filter((other) => other !== id) : [...toggled, id]));
  }

  function onKeyDown(event: KeyboardEvent, row: Row, index: number): void {
    const go = (to: number) =>
      ((event.currentTarget as Element).parentElement!.children[to] as HTMLElement | undefined)?.focus();
    const parent = () => rows.findLastIndex((other, at) => at < index && other.level < row.level);
    const actions: Record<string, () => void> = {
      ArrowDown: () => go(index + 1),
      ArrowUp: () => go(index - 1),
      Home: () => go(0),
      End: () => go(rows.length - 1),
      ArrowRight: () => (row.isOpen ? go(index + 1) : activate(row)),
      ArrowLeft: () => (row.isOpen ? activate(row) : go(parent())),
      Enter: () => activate(row),
      ' ': () => activate(row),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]!();
  }

  return (
    <div role="tree" class="scroll code" aria-label={t('result')}>
      {rows.map((row, index) => (
        <div
          key={row.id}
          role="treeitem"
          aria-level={row.level}
          aria-posinset={row.position}
          aria-setsize={row.siblings}
          aria-expanded={row.isOpen}
          tabIndex={row.id === activeId ? 0 : -1}
          style={{ paddingLeft: `${(row.level - 1) * 14}px` }}
          onFocus={() => setActiveId(row.id)}
          onClick={() => activate(row)}
          onKeyDown={(event) => onKeyDown(event, row, index)}
        >
          <Icon name={row.isOpen === undefined ? 'blank' : row.isOpen ? 'chevron-down' : 'chevron-right'} />
          {row.more ? (
            <span class="link">{t('showMore', row.more.left)}</span>
          ) : (
            <span>
              <span class="name">{row.name}:</span> <Summary value={row.value} />
            </span>
          )}
        </div>
      ))}
    </div>
  );
}
