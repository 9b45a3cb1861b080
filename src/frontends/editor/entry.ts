import type * as vscode from 'vscode';
import { loadBundle } from '../../store/code-cache';
import type * as extension from './extension';

/** What the editor loads. The extension itself is in extension.ts. */
export function activate(context: vscode.ExtensionContext): unknown {
  const { exports, saveCache } = loadBundle('extension');
  const result = (exports as typeof extension).activate(context);
  setImmediate(saveCache);
  return result;
}
