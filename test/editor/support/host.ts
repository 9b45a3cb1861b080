// For *.host.ts files, which share one editor and so clean up after themselves.
import * as vscode from 'vscode';
import { makeFolder } from '../../support/folders';
import { until } from './until';

/** Activates the extension, and gives `{ services, features }`: what each feature's `activate` returned. */
export function extension() {
  return vscode.extensions.getExtension('toolcrib.toolcrib').activate();
}

const indexOf = (root) => vscode.workspace.workspaceFolders.findIndex(({ uri }) => uri.fsPath === root);

async function changeFolders(start, removed, ...added) {
  let changed = false;
  const listener = vscode.workspace.onDidChangeWorkspaceFolders(() => (changed = true));
  await until('the last change of folders', () =>
    vscode.workspace.updateWorkspaceFolders(start, removed, ...added),
  );
  await until('the folders to change', () => changed).finally(() => listener.dispose());
}

/** Adds a temporary folder that holds `files` to the workspace, and waits until its scripts are listed. */
export async function addFolder(files, name?) {
  const root = makeFolder(files);
  const { services } = await extension();
  await changeFolders(vscode.workspace.workspaceFolders.length, 0, { uri: vscode.Uri.file(root), name });
  await services.workspaces.listed();
  return root;
}

/** Closes every editor, dropping unsaved text, and takes the folders out of the workspace. */
export async function removeFolders(...roots) {
  for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
    await vscode.window.showTextDocument(document);
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  }
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  for (const root of roots) await changeFolders(indexOf(root), 1);
}

/** Replaces a file's text in the editor, without saving it. */
export async function typeInto(file, text) {
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
  await editor.edit((edit) => edit.replace(new vscode.Range(0, 0, editor.document.lineCount, 0), text));
  return editor.document;
}

/** A tree as lines of "label (description)", indented by depth. */
export async function treeLines(provider, parent?, indent = '') {
  const lines = [];
  for (const node of (await provider.getChildren(parent)) ?? []) {
    const { label, description: whole, collapsibleState } = await provider.getTreeItem(node);
    // A tool's cost changes with every word of it, and has a test of its own.
    const description = whole?.replace?.(/~[\d,]+ tokens · |( · )?~[\d,]+ tokens/, '') ?? whole;
    lines.push(`${indent}${label}${description ? ` (${description})` : ''}`);
    if (collapsibleState) lines.push(...(await treeLines(provider, node, `${indent}  `)));
  }
  return lines;
}
