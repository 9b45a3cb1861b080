import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PanelState, ToPanel } from '../../../protocol/panel';
import { IconButton, Icon } from './controls';
import { HistoryList } from './history';
import { send, t, webview } from './host';
import { InputSection } from './input';
import { LogList } from './result/logs';
import { ResultSection } from './result/result';
import { Setup } from './setup';

export function App(): VNode | null {
  const [state, setState] = useState<Partial<PanelState>>({});
  useEffect(() => {
    window.addEventListener('message', ({ data }: MessageEvent<Partial<ToPanel>>) =>
      setState((old) => ({ ...old, ...data.patch })),
    );
    send('ready');
  }, []);
  // The editor gives this back when it restores the tab.
  const { file, export: exported } = state.script ?? {};
  useEffect(() => void (file && webview.setState({ file, export: exported })), [file]);
  useEffect(() => void (state.session && webview.setState(state.session.saved)), [state.session]);
  if (!isWhole(state)) return null;

  const { script, session, live, shown } = state;
  return (
    <>
      <header>
        <h1>{script.name}</h1>
        {session ? (
          <span class="note">{session.place}</span>
        ) : (
          <IconButton icon="go-to-file" label={t('openScript')} onClick={() => send('openScript')} />
        )}
      </header>
      {script.description && <p class="note description">{script.description}</p>}
      {script.error && (
        <p class="box warning">
          <Icon name="warning" /> {script.error}
        </p>
      )}
      <InputSection state={state} />
      <ResultSection live={live} shown={shown} />
      <LogList logs={live ? { entries: live.logs, dropped: 0 } : shown?.logs} />
      <HistoryList runs={state.history} shownId={shown?.id} />
      {!session && <Setup variables={state.variables} grants={state.grants} />}
    </>
  );
}

/** Patches can arrive before the answer to `ready`, which has every part. */
function isWhole(state: Partial<PanelState>): state is PanelState {
  const parts = ['script', 'input', 'focus', 'runOnSave', 'variables', 'grants', 'live', 'shown', 'history'];
  return parts.every((part) => part in state);
}
