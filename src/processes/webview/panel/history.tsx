import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { durationText } from '../../../base/words';
import type { RunSummary } from '../../../protocol/panel';
import { IconButton, Button, Fold } from './controls';
import { send, t } from './host';
import { OutcomeIcon } from './result/result';

function timeOf(startedAt: number): string {
  const date = new Date(startedAt);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(document.documentElement.lang, {
    dateStyle: isToday ? undefined : 'short',
    timeStyle: 'medium',
  });
}

export function HistoryList({ runs, shownId }: { runs: RunSummary[]; shownId?: string }): VNode | null {
  const [ticked, setTicked] = useState<string[]>([]);
  if (runs.length === 0) return null;
  const ids = ticked.filter((id) => runs.some((run) => run.id === id));
  const tick = (id: string) =>
    setTicked(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids.slice(-1), id]);
  return (
    <Fold title={t('history')} count={runs.length}>
      <ul class="history">
        {runs.map(({ id, startedAt, dryRun, durationMs, failure, params }) => (
          <li key={id} class="row" aria-current={id === shownId}>
            <input
              type="checkbox"
              aria-label={t('select', timeOf(startedAt))}
              checked={ids.includes(id)}
              onChange={() => tick(id)}
            />
            <button type="button" class="grow" title={params} onClick={() => send('show', { id })}>
              <OutcomeIcon failure={failure} /> <span>{timeOf(startedAt)}</span>{' '}
              <span class="note">
                {[failure, durationText(durationMs), dryRun && t('dryRun')].filter(Boolean).join(' · ')}
              </span>{' '}
              <span class="code">{params}</span>
            </button>
            <IconButton
              icon="debug-rerun"
              label={t('rerun', timeOf(startedAt))}
              onClick={() => send('rerun', { id })}
            />
          </li>
        ))}
      </ul>
      <div class="row">
        <Button
          icon="diff"
          label={t('compare')}
          unavailable={ids.length < 2 && t('compareHelp')}
          onClick={() => send('compare', { ids })}
        />
        <Button look="link" label={t('clearHistory')} onClick={() => send('clearHistory')} />
      </div>
    </Fold>
  );
}
