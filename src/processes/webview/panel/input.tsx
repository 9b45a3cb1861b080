import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { roundedNumbersIn } from '../../../base/exact-numbers';
import { isMasked } from '../../../model/masker';
import type { Intent, PanelState } from '../../../protocol/panel';
import { Button, Switch, Tabs } from './controls';
import { Form } from './form/fields';
import { paramsOf } from './form/entered';
import { assistant, send, t } from './host';
import { JsonEditor } from './json/editor';
import { hideSecrets, restoreSecrets, type HiddenSecrets } from './json/hidden-secrets';
import type { Finding } from './json/language';

/** The form edits a value; the JSON view edits text, which may stand for no value yet. */
type Draft = { view: 'form'; value: unknown } | { view: 'json'; text: string; hidden: HiddenSecrets };

const CHECK_AFTER_MS = 150;
const MOST_ROUNDED = 20;
const pretty = (value: unknown) => JSON.stringify(value, null, 2);

/** Undefined where the text is broken, or has a number that would not be sent as typed. */
function parsed(text: string): unknown {
  if (roundedNumbersIn(text).length > 0) return undefined;
  try {
    return text.trim() === '' ? {} : JSON.parse(text);
  } catch {
    return undefined;
  }
}

function useFindings(schemaText: string, text: string): Finding[] {
  const [findings, setFindings] = useState<Finding[]>([]);
  useEffect(() => {
    let isCurrent = true;
    const check = async () => {
      const found = await assistant.ask('check', { schemaText, text, offset: 0 });
      if (isCurrent) setFindings(found);
    };
    const timer = setTimeout(check, CHECK_AFTER_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [schemaText, text]);
  return findings;
}

function roundingFindings(text: string): Finding[] {
  return roundedNumbersIn(text)
    .slice(0, MOST_ROUNDED)
    .map(({ literal, rounded, offset }) => ({
      path: '',
      message: t('roundedJson', literal, rounded),
      line: text.slice(0, offset).split('\n').length,
      start: offset,
      end: offset + literal.length,
      isMissing: false,
    }));
}

export function InputSection({ state }: { state: PanelState }): VNode {
  const { script, input, focus, live, shown } = state;
  const section = useRef<HTMLElement>(null);
  const [draft, setDraft] = useState<Draft>({ view: 'form', value: input.params });
  const [dryRun, setDryRun] = useState(input.dryRun);
  const schemaText = useMemo(() => JSON.stringify(script.schema ?? {}), [script.schema]);
  const schema = useMemo(() => script.schema ?? {}, [schemaText]);
  const paramsIn = (it: Draft) =>
    it.view === 'form' ? paramsOf(schema, it.value) : restoreSecrets(parsed(it.text), it.hidden);
  const params = paramsIn(draft);
  const text = draft.view === 'json' ? draft.text : pretty(params);
  // A mask need not fit the schema of the secret that it stands for.
  const isOnMask = ({ start, end }: Finding) => text[start] === '"' && isMasked(text.slice(start, end));
  const findings = useFindings(schemaText, text).filter((finding) => !isOnMask(finding));

  const draftOf = (view: Draft['view'], value: unknown): Draft =>
    view === 'form' ? { view, value } : { view, ...hideSecrets(value, schema) };
  useLayoutEffect(() => {
    setDraft(draftOf(draft.view, input.params));
    setDryRun(input.dryRun);
  }, [input.revision]);
  useEffect(() => {
    if (focus.revision === 0) return;
    section.current
      ?.querySelector<HTMLElement>('[role=tabpanel] :is(input, textarea, select), .primary')
      ?.focus();
  }, [focus.revision]);

  function edit(next: Draft): void {
    setDraft(next);
    const edited = paramsIn(next);
    if (edited !== undefined) send('edit', { params: edited });
  }

  function start(intent: Intent): void {
    if (params === undefined) return;
    send('edit', { params });
    send('start', { intent });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const isInField =
      draft.view === 'form' && (event.target as Element).matches('textarea, input:not([type=checkbox])');
    const isRunKey =
      event.key === 'Enter' && !event.shiftKey && (event.ctrlKey || event.metaKey || isInField);
    if (!isRunKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) start(focus.intent);
  }

  // What a run refused stays marked until the input changes.
  const refused =
    shown && !shown.outcome.ok && JSON.stringify(shown.params) === JSON.stringify(params)
      ? shown.outcome.error.problems
      : [];
  const problems = new Map(
    [...findings.filter(({ isMissing }) => !isMissing), ...(refused ?? [])].map(({ path, message }) => [
      path,
      message,
    ]),
  );
  const unavailable = params === undefined && t('fixJson');
  const startButton = (intent: Intent, icon: string) => (
    <Button
      look={intent === focus.intent ? 'primary' : 'secondary'}
      label={t(intent)}
      {...{ icon, unavailable }}
      onClick={() => start(intent)}
    />
  );
  return (
    <section ref={section} aria-label={t('input')} onKeyDown={onKeyDown}>
      <Tabs
        id="input"
        label={t('input')}
        names={['form', 'json']}
        current={draft.view}
        onChange={(view) => view !== draft.view && !unavailable && setDraft(draftOf(view, params))}
      >
        {draft.view === 'form' && script.isSchemaUnknown && text === '{}' ? (
          <p class="note field">{t('unknownParameters')}</p>
        ) : draft.view === 'form' ? (
          <Form
            schema={schema}
            value={draft.value}
            problems={problems}
            onChange={(value) => edit({ view: 'form', value })}
          />
        ) : (
          <JsonEditor
            {...{ schemaText, text }}
            findings={[...roundingFindings(text), ...findings]}
            isBroken={params === undefined}
            onChange={(text) => edit({ ...draft, text })}
          />
        )}
      </Tabs>
      <div class="row actions">
        {startButton('run', 'play')}
        {!state.session && startButton('debug', 'debug-alt')}
        {live && <Button icon="debug-stop" label={t('cancel')} onClick={() => send('cancel')} />}
        {!state.session && (
          <>
            <Switch
              label={t('dryRun')}
              help={t('dryRunHelp')}
              on={dryRun}
              onChange={(on) => {
                setDryRun(on);
                send('dryRun', { on });
              }}
            />
            <Switch
              label={t('runOnSave')}
              on={state.runOnSave}
              onChange={(on) => send('runOnSave', { on })}
            />
          </>
        )}
      </div>
    </section>
  );
}
