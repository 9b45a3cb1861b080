import { createContext } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import type { FromPanel, PanelText, PanelTexts, ToPanel } from '../../../protocol/panel';
import type { Assistant } from './json/assistant';

export interface Host {
  send(message: FromPanel): void;
  t(text: PanelText, ...values: (string | number)[]): string;
  assistant: Assistant;
}

export const HostContext = createContext<Host | undefined>(undefined);

export function useHost(): Host {
  return useContext(HostContext)!;
}

export function translator(texts: PanelTexts): Host['t'] {
  return (text, ...values) => texts[text].replace(/\{(\d)\}/g, (_, index) => String(values[Number(index)]));
}

/** Hears the editor's messages for as long as the component lives. */
export function useMessages(listener: (message: ToPanel) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const hear = ({ data }: MessageEvent<ToPanel>) => latest.current(data);
    window.addEventListener('message', hear);
    return () => window.removeEventListener('message', hear);
  }, []);
}
