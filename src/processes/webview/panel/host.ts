// The page's link to the editor. A webview has exactly one.
import type { PANEL_TEXTS, PanelMethods } from '../../../protocol/panel';
import { Peer, type ArgumentOf } from '../../../protocol/rpc';
import { fill } from '../grid/shown-value';
import { Assistant } from './json/assistant';

declare function acquireVsCodeApi(): { postMessage(message: unknown): void; setState(state: unknown): void };

export const webview = acquireVsCodeApi();
export const root = document.querySelector('main')!;
export const assistant = new Assistant(root.dataset.worker!);
export const editor = new Peer<PanelMethods>((message) => webview.postMessage(message));
window.addEventListener('message', ({ data }) => editor.receive(data));

const texts = JSON.parse(root.dataset.texts!) as typeof PANEL_TEXTS;

export function t(text: keyof typeof texts, ...values: (string | number)[]): string {
  return fill(texts[text], ...values.map(String));
}

/** A request that needs no answer. */
export function send<Name extends keyof PanelMethods>(
  method: Name,
  ...[body]: Parameters<PanelMethods[Name]>
): void {
  editor.notify(method, body as ArgumentOf<PanelMethods[Name]>);
}
