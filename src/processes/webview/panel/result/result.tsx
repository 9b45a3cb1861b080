import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ErrorInfo } from '../../../../base/errors';
import type { Progress } from '../../../../model/outcome';
import { durationText } from '../../../../base/words';
import type { PanelState, ShownRun } from '../../../../protocol/panel';
import { IconButton, Button, Icon } from '../controls';
import { send, t } from '../host';
import { ValueViews, type View } from './value';

export function OutcomeIcon({ failure }: { failure?: string }): VNode {
  return <Icon name={!failure ? 'pass' : failure === 'CANCELLED' ? 'circle-slash' : 'error'} />;
}

function ProgressBar({ progress: { step, total, message } }: { progress: Progress }): VNode {
  const isCounted = step !== undefined && total !== undefined && total > 0;
  return (
    <>
      <div
        role="progressbar"
        aria-label={t('running')}
        {...(isCounted && { 'aria-valuenow': step, 'aria-valuemax': total })}
      >
        <div style={{ width: isCounted ? `${Math.min(100, (100 * step) / total)}%` : '10%' }} />
      </div>
      <p class="note">
        {message?.slice(0, 500)} {isCounted && `(${step}/${total})`}
      </p>
    </>
  );
}

function Failure({ error, run: { place, remedy, allows } }: { error: ErrorInfo; run: ShownRun }): VNode {
  const { code, message, scriptCode, problems = [], hint } = error;
  // The hint of these is a command line, and a button does the same.
  const hasButton = (code === 'PERMISSION_DENIED' && allows) || code === 'MISSING_ENV_VAR';
  return (
    <div class="box failure">
      <p>{scriptCode ? `${message} [${scriptCode}]` : message}</p>
      {problems
        .filter((problem) => !message.includes(problem.message))
        .map((problem) => (
          <p key={problem.path}>
            {problem.path} {problem.message}
          </p>
        ))}
      {!hasButton && <p class="note">{hint}</p>}
      <div class="row">
        {place && <Button look="link" icon="go-to-file" label={place} onClick={() => send('goToError')} />}
        {remedy && <Button label={t(remedy)} onClick={() => send('remedy')} />}
      </div>
    </div>
  );
}

function Denials({ run: { denials, allows } }: { run: ShownRun }): VNode {
  return (
    <div class="box warning">
      <p>
        <Icon name="shield" /> {t('denied')}
      </p>
      <ul class="bullets">
        {denials.map((denial) => (
          <li key={denial}>{denial}</li>
        ))}
      </ul>
      {allows && (
        <>
          {allows !== denials.join('; ') && <p class="note">{t('allows', allows)}</p>}
          <div class="row">
            <Button look="primary" label={t('allowOnce')} onClick={() => send('allowOnce')} />
            <Button label={t('allowMore')} onClick={() => send('allowMore')} />
          </div>
        </>
      )}
    </div>
  );
}

export function ResultSection({ live, shown }: Pick<PanelState, 'live' | 'shown'>): VNode {
  const [view, setView] = useState<View>();
  const section = useRef<HTMLElement>(null);
  useEffect(() => void (shown && section.current?.scrollIntoView({ block: 'nearest' })), [shown?.id]);
  const run = live ? undefined : shown;
  const outcome = run?.outcome;
  const error = outcome && !outcome.ok ? outcome.error : undefined;
  const time = durationText(outcome?.durationMs ?? 0);
  const facts = [run?.dryRun && t('dryRun'), outcome?.sandbox && t('sandbox', outcome.sandbox)].filter(
    Boolean,
  );
  const hasValue = outcome?.value !== undefined;
  return (
    <section ref={section} aria-label={t('result')} class={live || shown ? 'result' : undefined}>
      <div class="row">
        {/* Always there, so that a screen reader hears each change. */}
        <div role="status" class="grow">
          {live && <strong>{t('running')}</strong>}
          {outcome && (
            <>
              <OutcomeIcon failure={error?.code} />{' '}
              <strong>{error ? t('failed', error.code, time) : t('succeeded', time)}</strong>{' '}
              <span class="note">{facts.join(' · ')}</span>
            </>
          )}
        </div>
        {run?.canSave && <Button icon="beaker" label={t('saveCase')} onClick={() => send('saveCase')} />}
        {hasValue && (
          <IconButton icon="link-external" label={t('openResult')} onClick={() => send('openResult')} />
        )}
      </div>
      {live && <ProgressBar progress={live.progress} />}
      {run && error && error.code !== 'CANCELLED' && <Failure error={error} run={run} />}
      {run && run.denials.length > 0 && <Denials run={run} />}
      {run?.omitted?.includes('value') && <p class="note">{t('omitted')}</p>}
      {run && hasValue && (
        <ValueViews key={run.id} value={run.outcome.value} chosen={view} onChoose={setView} />
      )}
    </section>
  );
}
