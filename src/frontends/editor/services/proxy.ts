import * as vscode from 'vscode';
import type { ProxySettings } from '../../../model/proxy';

/** `http.proxy` from the user's own settings. A workspace's settings do not choose where requests go. */
export function editorProxy(): ProxySettings | undefined {
  const http = vscode.workspace.getConfiguration('http');
  const own = <T>(name: string) => http.inspect<T>(name)?.globalValue;
  const url = own<string>('proxy')?.trim();
  return url && own('proxySupport') !== 'off' ? { url, except: own<string[]>('noProxy') ?? [] } : undefined;
}
