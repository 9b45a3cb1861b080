import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import { realPathOf } from '../services/documents';
import type { Services } from '../services/services';
import { DATABASE_GLOB, findDatabases, shownPathOf, tablesOf } from './files';
import { databaseRow, noteRow, tableRow, type DatabaseRow } from './rows';

const DEBOUNCE_MS = 300;

/** Databases, then their tables, then columns and indexes. It searches and watches only once it is shown. */
export class DatabasesTree implements vscode.TreeDataProvider<DatabaseRow> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  /** Files that the user opened, which the search may not find: from elsewhere, or damaged. */
  private readonly opened = new Set<string>();
  private readonly tables = new Map<string, Promise<DatabaseRow[]>>();
  private files: Promise<string[]> | undefined;
  private isWatching = false;

  constructor(private readonly services: Services) {}

  refresh(): void {
    this.files = undefined;
    this.tables.clear();
    this.changed.fire();
  }

  /** The file's row, which is added if need be. */
  async include(file: string): Promise<DatabaseRow> {
    if (!(await this.listed()).includes(file)) {
      this.opened.add(file);
      this.changed.fire();
    }
    return databaseRow(file, shownPathOf(this.services, file));
  }

  getTreeItem({ item }: DatabaseRow): vscode.TreeItem {
    return item;
  }

  /** Only databases are ever revealed, and they are at the top. */
  getParent(): undefined {
    return undefined;
  }

  async getChildren(row?: DatabaseRow): Promise<DatabaseRow[]> {
    if (!row) return (await this.listed()).map((file) => databaseRow(file, shownPathOf(this.services, file)));
    if (row.children) return row.children;
    const rows = this.tables.get(row.file) ?? this.readTables(row.file);
    this.tables.set(row.file, rows);
    return rows;
  }

  private async listed(): Promise<string[]> {
    if (!this.isWatching) this.watch();
    const found = await (this.files ??= findDatabases());
    return [...new Set([...found, ...[...this.opened].filter((file) => fs.existsSync(file))])];
  }

  private async readTables(file: string): Promise<DatabaseRow[]> {
    try {
      const rows = (await tablesOf(this.services, file)).map((table) => tableRow(file, table));
      return rows.length > 0 ? rows : [noteRow(file, vscode.l10n.t('No tables yet'), 'info')];
    } catch (thrown) {
      const { message, hint } = ToolcribError.from(thrown);
      const label = message.replace(file, () => path.basename(file));
      return [noteRow(file, label, 'warning', `${message}\n${hint}`)];
    }
  }

  private watch(): void {
    const { services } = this;
    this.isWatching = true;
    // Debounced, so that a program that writes constantly does not cause constant reading.
    const redraw = services.debounced(DEBOUNCE_MS, () => this.changed.fire());
    const onFileEvent = (wasCreatedOrDeleted: boolean) => (uri: vscode.Uri) => {
      if (wasCreatedOrDeleted) this.files = undefined;
      this.tables.delete(realPathOf(uri.with({ path: uri.path.replace(/-wal$/, '') })));
      redraw();
    };
    for (const glob of [DATABASE_GLOB, `${DATABASE_GLOB}-wal`]) {
      const watcher = services.own(vscode.workspace.createFileSystemWatcher(glob));
      watcher.onDidChange(onFileEvent(false));
      watcher.onDidCreate(onFileEvent(true));
      watcher.onDidDelete(onFileEvent(true));
    }
    services.on(services.workspaces.onDidChange, () => this.refresh());
    services.on(vscode.workspace.onDidGrantWorkspaceTrust, () => this.refresh());
    // A folder that is moved or deleted is one event, which the watchers' patterns miss.
    services.on(vscode.workspace.onDidRenameFiles, () => this.refresh());
    services.on(vscode.workspace.onDidDeleteFiles, () => this.refresh());
  }
}
