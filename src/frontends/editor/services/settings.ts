import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';

/** Its scope is "machine", so no workspace can set it. */
export const TOOL_FOLDERS_SETTING = 'toolcrib.toolFolders';

export const CALL_LOG_SETTING = 'toolcrib.callLog';

export const logsCalls = (): boolean => vscode.workspace.getConfiguration().get(CALL_LOG_SETTING) !== false;

/** Undefined leaves it to TOOLCRIB_POOL_MIB or the default. */
export function poolMiB(): number | undefined {
  const value = vscode.workspace.getConfiguration().get<unknown>('toolcrib.poolMiB');
  return typeof value === 'number' && value > 0 ? value : undefined;
}

export function toolFoldersAsWritten(): string[] {
  const value = vscode.workspace.getConfiguration().get<unknown>(TOOL_FOLDERS_SETTING);
  return Array.isArray(value) ? value.filter((folder) => typeof folder === 'string' && folder !== '') : [];
}

/** `~` and relative paths start at the user's home. */
export function expandFolder(folder: string): string {
  return path.resolve(os.homedir(), folder.replace(/^~(?=$|[\\/])/, '.'));
}

export function toolFolders(): string[] {
  return toolFoldersAsWritten().map(expandFolder);
}
