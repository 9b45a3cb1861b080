import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { t } from './host';

export function Icon({ name }: { name: string }): VNode {
  return <span class={`codicon codicon-${name}`} aria-hidden="true" />;
}

interface ButtonProps {
  label: string;
  icon?: string;
  /** `icon` shows the icon alone. */
  look?: 'primary' | 'secondary' | 'icon' | 'link';
  /** Why it does nothing now. It stays in the tab order, so the keyboard does not lose its place. */
  unavailable?: string | false;
  onClick(): void;
}

export function Button({ label, icon, look = 'secondary', unavailable, onClick }: ButtonProps): VNode {
  const isIcon = look === 'icon';
  return (
    <button
      type="button"
      class={look}
      aria-label={isIcon ? label : undefined}
      aria-disabled={unavailable ? true : undefined}
      title={unavailable || (isIcon ? label : undefined)}
      // The second click of a double click, and a key that is held down, would do it again.
      onClick={({ detail }) => unavailable || detail > 1 || onClick()}
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
    >
      {icon && <Icon name={icon} />}
      {!isIcon && label}
    </button>
  );
}

export function IconButton(props: Omit<ButtonProps, 'look'> & { icon: string }): VNode {
  return <Button look="icon" {...props} />;
}

/** Nothing where no item is `left`. */
export function ShowMore({ left, onClick }: { left: number; onClick(): void }): VNode | null {
  return left > 0 ? <Button look="link" label={t('showMore', left)} onClick={onClick} /> : null;
}

export function Switch(props: {
  label: string;
  help?: string;
  on: boolean;
  onChange(on: boolean): void;
}): VNode {
  return (
    <label class="switch" title={props.help}>
      <input
        type="checkbox"
        checked={props.on}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

interface TabsProps<Name> {
  id: string;
  label: string;
  names: readonly Name[];
  current: Name;
  onChange(name: Name): void;
  children: ComponentChildren;
}

export function Tabs<Name extends 'form' | 'json' | 'tree' | 'table' | 'text' | 'image' | 'content'>(
  props: TabsProps<Name>,
): VNode {
  const { id, label, names, current, onChange, children } = props;
  const onKeyDown = (event: KeyboardEvent, index: number) => {
    const moves: Record<string, number> = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 };
    if (!Object.hasOwn(moves, event.key)) return;
    const next = names.at(moves[event.key]! % names.length)!;
    event.preventDefault();
    onChange(next);
    document.getElementById(`${id}-${next}`)?.focus();
  };
  return (
    <>
      <div role="tablist" aria-label={label}>
        {names.map((name, index) => (
          <button
            key={name}
            type="button"
            role="tab"
            id={`${id}-${name}`}
            aria-selected={name === current}
            aria-controls={id}
            tabIndex={name === current ? 0 : -1}
            onClick={() => onChange(name)}
            onKeyDown={(event) => onKeyDown(event, index)}
          >
            {t(name)}
          </button>
        ))}
      </div>
      <div role="tabpanel" id={id} aria-labelledby={`${id}-${current}`}>
        {children}
      </div>
    </>
  );
}

/** A section that folds. */
export function Fold(props: {
  title: string;
  count?: number;
  open?: boolean;
  children: ComponentChildren;
}): VNode {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? props.open ?? false;
  return (
    <section aria-label={props.title}>
      <h2>
        <button type="button" class="fold" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
          <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
          {props.title} {props.count ? <span class="badge">{props.count}</span> : null}
        </button>
      </h2>
      {isOpen && props.children}
    </section>
  );
}
