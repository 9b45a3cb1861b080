import '@vscode/codicons/dist/codicon.css';
import { render } from 'preact';
import { App } from './app';
import { root } from './host';
import './panel.css';

// A frame that loses the keyboard forgets which control had it.
root.addEventListener('focusin', ({ target }) => {
  window.onfocus = () =>
    document.activeElement === document.body && (target as HTMLElement).focus({ preventScroll: true });
});

render(<App />, root);
