import * as vscode from 'vscode';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionFiles } from '../../../sessions/files/files';
import type { SessionsModel } from './model';
import { isRemote, type ShownSession } from './nodes';
import { pathOf } from './uris';

const { FileChangeType, FileSystemError, FileType } = vscode;
const TYPES = { file: FileType.File, folder: FileType.Directory, other: FileType.Unknown };

const GONE = 'gone';
const LOCAL_POLL_MS = 1000;
const REMOTE_POLL_MS = 3000;

/** Lets the editor open, save and copy a session's files. */
export class SessionFileSystem implements vscode.FileSystemProvider {
  private readonly known = new Map<string, ShownSession>();
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();

  readonly onDidChangeFile = this.changed.event;

  constructor(private readonly model: () => Promise<SessionsModel>) {}

  /** The editor watches a file while it is visible. No event reports a change on a remote service, so this polls. */
  watch(uri: vscode.Uri): vscode.Disposable {
    const stop = new AbortController();
    // It rejects only when it is stopped.
    this.poll(uri, stop.signal).catch(() => undefined);
    return { dispose: () => stop.abort() };
  }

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

  private async poll(uri: vscode.Uri, signal: AbortSignal): Promise<void> {
    // The first look counts as a change: the file may have changed since the editor read it.
    let last: string | undefined;
    for (;;) {
      const session = this.known.get(uri.authority);
      const remote = session !== undefined && isRemote(session);
      await sleep(remote ? REMOTE_POLL_MS : LOCAL_POLL_MS, undefined, { signal, ref: false });
      // Each look at a remote file is a call, which keeps its session from going idle.
      if (remote && !vscode.window.state.focused) continue;
      const now = await this.stat(uri).then(
        ({ mtime, size }) => `${mtime} ${size}`,
        (thrown: unknown) => (thrown instanceof FileSystemError ? GONE : last),
      );
      if (now === last) continue;
      const back = last === GONE ? FileChangeType.Created : FileChangeType.Changed;
      this.changed.fire([{ uri, type: now === GONE ? FileChangeType.Deleted : back }]);
      last = now;
    }
  }

  private async with<T>(
    uri: vscode.Uri,
    work: (files: SessionFiles, path: string[]) => Promise<T>,
  ): Promise<T> {
    const known = this.known.get(uri.authority);
    if (!(await known?.files.stat([]).catch(() => undefined))) {
      const sessions = await (await this.model()).sessions();
      this.known.clear();
      for (const session of sessions) this.known.set(session.id, session);
    }
    const [files, path] = [this.known.get(uri.authority)?.files, pathOf(uri)];
    if (!files || !path) throw FileSystemError.FileNotFound(uri);
    return work(files, path);
  }
}
