// One bundle serves the notebook's renderer and the editor of database files.
import { render } from 'preact';
import type { RendererApi, RendererContext } from 'vscode-notebook-renderer';
import type { GridData } from '../../../protocol/grid';
import styles from './grid.css';
import { HostLink, type Port } from './host-link';
import { Result } from './result';
import { Viewer } from './viewer';

/** A constructed sheet needs no exception in a content security policy. */
function addStyles(): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}

export function activate({ postMessage, onDidReceiveMessage }: RendererContext<never>): RendererApi {
  addStyles();
  const port = postMessage && onDidReceiveMessage && { post: postMessage, listen: onDidReceiveMessage };
  const link = new HostLink(port);
  const elements = new Map<string, HTMLElement>();
  return {
    renderOutputItem(item, element) {
      const data = item.json() as GridData;
      // The editor reuses an element for a cell's next output, which another renderer may have filled.
      const container = document.createElement('div');
      const previous = elements.get(item.id);
      if (previous) render(null, previous);
      elements.set(item.id, container);
      element.replaceChildren(container);
      render(<Result data={data} link={link} />, container);
    },
    disposeOutputItem(disposedId) {
      for (const [id, container] of elements) {
        if (disposedId !== undefined && id !== disposedId) continue;
        render(null, container);
        elements.delete(id);
      }
    },
  };
}

export function startViewer(editor: { postMessage(message: unknown): void }): void {
  addStyles();
  const port: Port = {
    post: (message) => editor.postMessage(message),
    listen: (listener) => window.addEventListener('message', ({ data }) => listener(data)),
  };
  render(<Viewer port={port} link={new HostLink(port)} />, document.body);
}
