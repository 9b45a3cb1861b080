import * as vscode from 'vscode';
import type { SessionFiles } from '../../../sessions/files/files';
import type { SessionsModel } from './model';
import { pathOf } from './uris';

const { FileSystemError, FileType } = vscode;
const TYPES = { file: FileType.File, folder: FileType.Directory, other: FileType.Unknown };

/** For a file system that reports no change. */
export const neverFires = (): vscode.Disposable => ({ dispose() {} });

/** Lets the editor open, save and copy a session's files. */
export class SessionFileSystem implements vscode.FileSystemProvider {
  private readonly known = new Map<string, SessionFiles>();

  readonly onDidChangeFile = neverFires;
  readonly watch = neverFires;

  constructor(private readonly model: () => Promise<SessionsModel>) {}

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const entry = await this.with(uri, (files, path) => files.stat(path));
    if (!entry) throw FileSystemError.FileNotFound(uri);
    return { type: TYPES[entry.kind], size: entry.size, ctime: entry.modifiedAt, mtime: entry.modifiedAt };
  }

  async readDirectory(uri: vscode.Uri): Promise<[string, vscode.FileType][]> {
    const entries = await this.with(uri, (files, path) => files.list(path));
    return entries.filter(({ kind }) => kind !== 'other').map(({ name, kind }) => [name, TYPES[kind]]);
  }

  readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return this.with(uri, (files, path) => files.read(path));
  }

  writeFile(uri: vscode.Uri, bytes: Uint8Array): Promise<void> {
    return this.with(uri, (files, path) => files.write(path, bytes));
  }

  createDirectory(uri: vscode.Uri): Promise<void> {
    return this.with(uri, (files, path) => files.makeFolder(path));
  }

  delete(): never {
    throw FileSystemError.NoPermissions(vscode.l10n.t("Rename and delete in the session's terminal."));
  }

  rename(): never {
    return this.delete();
  }

  private async with<T>(
    uri: vscode.Uri,
    work: (files: SessionFiles, path: string[]) => Promise<T>,
  ): Promise<T> {
    const known = this.known.get(uri.authority);
    if (!(await known?.stat([]).catch(() => undefined))) {
      this.known.clear();
      for (const { id, files } of await (await this.model()).sessions()) this.known.set(id, files);
    }
    const [files, path] = [this.known.get(uri.authority), pathOf(uri)];
    if (!files || !path) throw FileSystemError.FileNotFound(uri);
    return work(files, path);
  }
}
