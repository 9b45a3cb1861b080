import path from 'node:path';
import * as vscode from 'vscode';
import { cancelled } from '../../../base/errors';
import type { Observer } from '../../../model/outcome';
import { checkSize } from '../../../sessions/files/files';
import { confirm, notify } from '../services/notify';
import { withProgress } from '../services/progress';
import type { Context } from './context';
import type { SessionNode } from './nodes';
import { chooseSession } from './pickers';
import { uriOf } from './uris';

const { fs } = vscode.workspace;

const nameOf = (uri: vscode.Uri) => path.posix.basename(uri.path);

function statOf(uri: vscode.Uri): Thenable<vscode.FileStat | undefined> {
  return fs.stat(uri).then(undefined, () => undefined);
}

/** Merges folders and deletes nothing. Links inside a folder are left out: they may lead anywhere. */
async function copy(from: vscode.Uri, to: vscode.Uri, observer: Observer): Promise<void> {
  if (observer.signal?.aborted) throw cancelled();
  observer.onProgress?.({ message: nameOf(from) });
  const { type, size } = await fs.stat(from);
  if (!(type & vscode.FileType.Directory)) {
    checkSize([nameOf(from)], size);
    return fs.writeFile(to, await fs.readFile(from));
  }
  const children = await fs.readDirectory(from);
  if (!(await statOf(to))) await fs.createDirectory(to);
  for (const [name, childType] of children) {
    if (childType !== vscode.FileType.File && childType !== vscode.FileType.Directory) continue;
    await copy(vscode.Uri.joinPath(from, name), vscode.Uri.joinPath(to, name), observer);
  }
}

async function mayReplace(target: vscode.Uri): Promise<boolean> {
  if (!(await statOf(target))) return true;
  const question = vscode.l10n.t('{0} is there already. Write over it?', nameOf(target));
  return confirm(question, vscode.l10n.t('Write Over'));
}

function folderOf(node: SessionNode | undefined): string[] {
  if (node?.type !== 'entry') return [];
  return node.entry.kind === 'folder' ? node.path : node.path.slice(0, -1);
}

export async function addFiles({ model }: Context, node?: SessionNode, given?: unknown): Promise<void> {
  const session = await chooseSession(model, node);
  if (!session) return;
  const uris = Array.isArray(given) && given.every((item) => item instanceof vscode.Uri) ? given : undefined;
  const sources = uris ?? (await vscode.window.showOpenDialog({ canSelectMany: true })) ?? [];
  try {
    for (const source of sources) {
      const target = uriOf(session, [...folderOf(node), nameOf(source)]);
      if (`${target.toString()}/`.startsWith(`${source.toString()}/`) || !(await mayReplace(target)))
        continue;
      await withProgress(vscode.l10n.t('Copying into the session'), (observer) =>
        copy(source, target, observer),
      );
    }
  } finally {
    model.refresh();
  }
}

/** A file dragged from the desktop into a browser or a remote window comes as bytes, with no path that can be read. */
export async function dropFiles(
  context: Context,
  node: SessionNode | undefined,
  dropped: vscode.DataTransfer,
): Promise<void> {
  const files = [...dropped]
    .flatMap(([, item]) => item.asFile() ?? [])
    .filter(({ uri }) => !uri || vscode.env.remoteName);
  if (files.length === 0) {
    const lines = (await dropped.get('text/uri-list')?.asString())?.split(/\r?\n/) ?? [];
    const uris = lines.filter((line) => line && !line.startsWith('#')).map((line) => vscode.Uri.parse(line));
    return uris.length > 0 ? addFiles(context, node, uris) : undefined;
  }
  const contents = await Promise.all(files.map(async (file) => [file.name, await file.data()] as const));
  const session = await chooseSession(context.model, node);
  if (!session) return;
  for (const [name, bytes] of contents) {
    const target = uriOf(session, [...folderOf(node), name]);
    if (await mayReplace(target)) await fs.writeFile(target, bytes);
  }
  context.model.refresh();
}

export async function saveOut(_context: Context, node?: SessionNode, given?: unknown): Promise<void> {
  // The editor passes no row while it redraws that row's folder.
  if (node?.type !== 'entry')
    return void notify('info', vscode.l10n.t('The list of files was changing. Choose the file again.'));
  const source = uriOf(node.session, node.path);
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const defaultUri = folder && vscode.Uri.joinPath(folder, nameOf(source));
  const target = given instanceof vscode.Uri ? given : await vscode.window.showSaveDialog({ defaultUri });
  if (target)
    await withProgress(vscode.l10n.t('Copying out of the session'), (observer) =>
      copy(source, target, observer),
    );
}
