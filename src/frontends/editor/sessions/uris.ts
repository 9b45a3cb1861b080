import * as vscode from 'vscode';
import type { ShownSession } from './nodes';

export const FILE_SCHEME = 'toolcrib-session';

export function uriOf(session: ShownSession, path: readonly string[]): vscode.Uri {
  return vscode.Uri.from({
    scheme: FILE_SCHEME,
    authority: session.id,
    path: ['/workspace', ...path].join('/'),
  });
}

/** Undefined for what lies outside /workspace. */
export function pathOf(uri: vscode.Uri): string[] | undefined {
  const [top, ...path] = uri.path.split('/').filter(Boolean);
  return top === 'workspace' ? path : undefined;
}
