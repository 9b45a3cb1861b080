import '@vscode/codicons/dist/codicon.css';
import { render } from 'preact';
import type { FromPanel } from '../../../protocol/panel';
import { App } from './app';
import { HostContext, translator } from './host';
import { Assistant } from './json/assistant';
import './panel.css';

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  setState(state: unknown): void;
};

const editor = acquireVsCodeApi();
const root = document.querySelector('main')!;
const host = {
  send: (message: FromPanel) => editor.postMessage(message),
  t: translator(JSON.parse(root.dataset.texts!)),
  assistant: new Assistant(root.dataset.worker!),
};

// A frame that loses the keyboard forgets which control had it.
root.addEventListener('focusin', ({ target }) => {
  window.onfocus = () =>
    document.activeElement === document.body && (target as HTMLElement).focus({ preventScroll: true });
});

render(
  <HostContext.Provider value={host}>
    <App onScript={(script) => editor.setState({ file: script.file, export: script.export })} />
  </HostContext.Provider>,
  root,
);
