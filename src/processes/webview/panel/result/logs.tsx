import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Logs } from '../../../../protocol/panel';
import { ShowMore, Fold } from '../controls';
import { t } from '../host';

const PAGE = 500;

export function LogList({ logs }: { logs?: Logs }): VNode | null {
  const [limit, setLimit] = useState(PAGE);
  const list = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (list.current && isAtEnd.current) list.current.scrollTop = list.current.scrollHeight;
  }, [logs?.entries]);
  if (!logs?.entries.length) return null;
  const { entries, dropped } = logs;
  return (
    <Fold title={t('logs')} count={entries.length} open>
      {dropped > 0 && <p class="note">{t('dropped', dropped)}</p>}
      <ShowMore left={entries.length - limit} onClick={() => setLimit(limit * 2)} />
      <div
        ref={list}
        class="logs scroll code"
        role="log"
        aria-live="off"
        aria-label={t('logs')}
        tabIndex={0}
        onScroll={({ currentTarget: it }) =>
          (isAtEnd.current = it.scrollTop + it.clientHeight >= it.scrollHeight - 4)
        }
      >
        {entries.slice(-limit).map(({ level, message }, index) => (
          <div key={index} class={`level-${level}`}>
            <span class="note">{level}</span> <span>{message}</span>
          </div>
        ))}
      </div>
    </Fold>
  );
}
