import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Icon, type IconName } from './icon';

/** One without `run` is disabled. The keyboard still reaches it, so that a screen reader can say it. */
export interface MenuItem {
  label: string;
  detail?: string;
  icon?: IconName;
  startsGroup?: boolean;
  run?(): void;
}

/** In the window's coordinates. */
export interface Point {
  x: number;
  y: number;
}

export function below(element: Element): Point {
  const { left, bottom } = element.getBoundingClientRect();
  return { x: left, y: bottom };
}

export interface OpenMenu {
  label: string;
  at: Point;
  items: MenuItem[];
}

export function Menu({ label, at, items, onClose }: OpenMenu & { onClose(): void }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  const entries = () => [...element.current!.querySelectorAll<HTMLElement>('[role=menuitem]')];

  // A notebook clips an output, so the menu stays inside its result, which grows if it must.
  useLayoutEffect(() => {
    const menu = element.current!;
    const result = menu.parentElement!;
    result.style.minHeight = `${menu.offsetHeight + 4}px`;
    const { left, top, width, height } = result.getBoundingClientRect();
    menu.style.left = `${Math.max(0, Math.min(at.x - left, width - menu.offsetWidth - 2))}px`;
    menu.style.top = `${Math.max(0, Math.min(at.y - top, height - menu.offsetHeight - 2))}px`;
    if (!menu.contains(document.activeElement)) entries()[0]?.focus({ preventScroll: true });
    return () => void (result.style.minHeight = '');
  }, [at, items]);

  function leave(item?: MenuItem): void {
    opener.current?.focus({ preventScroll: true });
    onClose();
    item?.run?.();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const all = entries();
    const index = all.indexOf(document.activeElement as HTMLElement);
    const next = { ArrowDown: (index + 1) % all.length, ArrowUp: index - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) all.at(next)?.focus();
    else if (event.key === 'Escape' || event.key === 'Tab') leave();
    else if ((event.key === 'Enter' || event.key === ' ') && items[index]?.run) leave(items[index]);
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <div
      ref={element}
      class="tg-menu"
      role="menu"
      aria-label={label}
      onKeyDown={onKeyDown}
      onContextMenu={(event) => event.preventDefault()}
      onFocusOut={({ relatedTarget }) => element.current?.contains(relatedTarget as Node) || onClose()}
    >
      {items.map((item) => (
        <>
          {item.startsGroup && <div role="separator" />}
          <div
            role="menuitem"
            tabIndex={-1}
            title={item.detail}
            aria-disabled={!item.run}
            onMouseMove={({ currentTarget }) => currentTarget.focus({ preventScroll: true })}
            onClick={() => item.run && leave(item)}
          >
            {item.icon && <Icon name={item.icon} />}
            {item.label}
          </div>
        </>
      ))}
    </div>
  );
}
