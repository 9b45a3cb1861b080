import path from 'node:path';
import * as vscode from 'vscode';
import type { Message } from '../../../protocol/rpc';
import type { TableInfo } from '../../../model/sql';
import type { Connection, Notice } from '../../../sql/connection';
import type { TableImport } from '../../../sql/query-types';
import { directivesOf } from '../../../sql/notebook-text';
import { realPathToBe } from '../../../base/real-path';
import type { Workspace } from '../../../workspace';
import { realPathOf } from '../services/documents';
import { notify } from '../services/notify';
import type { Services } from '../services/services';
import { Grids } from './grid/grids';
import { folderOf } from './new-notebook';
import { noticeText, offerReindex } from './notices';
import { textCellOf } from './serializer';

const UNTITLED = 'untitled.sqlnb';

export interface NotebookConnection {
  workspace: Workspace;
  connection: Connection;
  /** As the `database` line names it. */
  db: string | undefined;
}

/** After a first save, a folder that was opened through a link spells the same file in another way. */
function isSameFile(a: string | undefined, b: string | undefined): boolean {
  return a === b || (!!a && !!b && realPathToBe(a) === realPathToBe(b));
}

/** What one open notebook holds: its connection, and the results that its cells show. */
export class OpenNotebook implements vscode.Disposable {
  readonly grids: Grids;
  /** While a cell runs, notices go into its output. */
  running: { cell: vscode.NotebookCell; notes: string[] } | undefined;
  private readonly gridsByCell = new Map<vscode.NotebookCell, string[]>();
  private link: NotebookConnection | undefined;
  /** Kept while the `database` line names a file, since nothing else has its data. */
  private inMemory: NotebookConnection | undefined;
  /** After a move: a file of the workspace that its connection belongs to. */
  private connectedAs: string | undefined;
  private hasRun = false;
  private knownTables: TableInfo[] = [];
  private isClosed = false;

  constructor(
    private readonly services: Services,
    public notebook: vscode.NotebookDocument,
    post: (message: Message) => void,
  ) {
    this.grids = new Grids(services, post);
  }

  get folder(): string {
    return folderOf(this.services, this.notebook.uri);
  }

  get workspace(): Workspace {
    return this.services.workspaces.forFile(this.connectedAs ?? this.file);
  }

  /** Follows a rename, and keeps the connection. The editor does not carry the outputs over. */
  continueIn(notebook: vscode.NotebookDocument): void {
    if (this.hasRun && this.link) this.connectedAs = path.join(this.link.workspace.root, UNTITLED);
    for (const cell of this.gridsByCell.keys()) this.setGrids(cell, []);
    this.notebook = notebook;
    if (this.workspace === this.services.workspaces.forFile(this.file)) return;
    const text = vscode.l10n.t(
      'This notebook keeps its tables, and the SQL functions of {0}, until you restart it.',
      this.workspace.root,
    );
    void notify('info', text);
  }

  /** The connection for the notebook's `database` line as it reads now, and its imports. */
  async prepare(): Promise<NotebookConnection & { imports: TableImport[] }> {
    const { db, imports } = this.directives();
    this.hasRun = true;
    return { ...(await this.connect(db)), imports };
  }

  /** For completion, which neither waits for a running cell nor replaces a connection that is in use. */
  async tables(): Promise<TableInfo[]> {
    if (this.running || !vscode.workspace.isTrusted) return this.knownTables;
    const { connection } = (this.hasRun && this.link) || (await this.connect(this.directives().db));
    return (this.knownTables = await connection.schema());
  }

  /** Frees the results that the cell showed before. */
  setGrids(cell: vscode.NotebookCell, ids: string[]): void {
    for (const id of this.gridsByCell.get(cell) ?? []) this.grids.remove(id);
    if (ids.length > 0) this.gridsByCell.set(cell, ids);
    else this.gridsByCell.delete(cell);
  }

  /** Frees the results of cells that were deleted or cleared. */
  freeHiddenGrids(): void {
    for (const cell of this.gridsByCell.keys()) {
      const isShown = cell.index >= 0 && cell.outputs.length > 0;
      if (!isShown && cell !== this.running?.cell) this.setGrids(cell, []);
    }
  }

  get holdsDataInMemory(): boolean {
    return this.hasRun && this.inMemory !== undefined;
  }

  /** The next cell starts afresh. */
  disconnect(): void {
    for (const link of new Set([this.link, this.inMemory])) this.close(link);
    this.link = this.inMemory = this.connectedAs = undefined;
    this.grids.forgetAll();
  }

  dispose(): void {
    this.isClosed = true;
    this.disconnect();
  }

  private get file(): string {
    const { uri } = this.notebook;
    return uri.scheme === 'file' ? realPathOf(uri) : path.join(this.folder, UNTITLED);
  }

  private directives(): { db: string | undefined; imports: TableImport[] } {
    const { database, imports } = directivesOf(this.notebook.getCells().map(textCellOf));
    return {
      db: !database || database === ':memory:' ? undefined : path.resolve(this.folder, database),
      imports: imports.map((entry) => ({ ...entry, path: path.resolve(this.folder, entry.path) })),
    };
  }

  private async connect(db: string | undefined): Promise<NotebookConnection> {
    const { workspace } = this;
    const sql = await workspace.sql();
    if (this.isClosed) throw new vscode.CancellationError();
    if (this.link && this.link.workspace !== workspace) {
      this.disconnect();
      return this.connect(db);
    }
    if (this.link && isSameFile(this.link.db, db)) return this.link;
    if (this.link !== this.inMemory) this.close(this.link);
    if (db === undefined && this.inMemory) return (this.link = this.inMemory);
    const connection = sql.connect({ db });
    connection.onNotice((notice) => this.showNotice(connection, notice));
    this.link = { workspace, connection, db };
    if (db === undefined) this.inMemory = this.link;
    return this.link;
  }

  private close(link: NotebookConnection | undefined): void {
    link?.connection.close().catch((thrown) => this.services.errors.record(thrown));
  }

  private showNotice(connection: Connection, notice: Notice): void {
    if (notice.kind === 'restarted') this.grids.forgetAll();
    this.grids.checkUndo();
    if (notice.kind === 'reindex') offerReindex(this.services, connection, notice);
    else if (this.running) this.running.notes.push(noticeText(notice));
    else if (notice.kind === 'restarted' || notice.kind === 'event-failed')
      void notify('warning', noticeText(notice));
  }
}
