import path from 'node:path';
import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import type { GridData, ViewerRequest, ViewerState } from '../../../protocol/grid';
import type { Message } from '../../../protocol/rpc';
import { quoteName, type TableInfo } from '../../../model/sql';
import { calledNames } from '../../../model/sql-lexer';
import type { Connection } from '../../../sql/connection';
import { Grids } from '../notebook/grid/grids';
import type { ShownResult } from '../notebook/grid/shown-result';
import { withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { connectTo } from './files';
import { showViewerPage } from './viewer-page';

export interface ShownTable {
  shown: ShownResult;
  grid: GridData;
}

/** The editor of one database file. It holds a connection for as long as it is open. */
export class Viewer implements vscode.Disposable {
  readonly grids: Grids;
  private connection: Promise<Connection> | undefined;
  private state: ViewerState | undefined;
  private lastLoad: Promise<ShownTable | undefined> | undefined;
  private isClosed = false;

  constructor(
    private readonly services: Services,
    private readonly file: string,
    private readonly panel: vscode.WebviewPanel,
  ) {
    this.grids = new Grids(services, (message) => this.post(message));
    panel.webview.onDidReceiveMessage((message: Message | ViewerRequest) => {
      this.receive(message).catch((thrown) => services.errors.show(thrown));
    });
    showViewerPage(panel.webview, services.context.extensionUri);
  }

  /** Reads the table as it is now; by default, the first one. Undefined where the page says why there is none. */
  show(table?: string): Promise<ShownTable | undefined> {
    return (this.lastLoad = (this.lastLoad ?? Promise.resolve()).then(() => this.load(table)));
  }

  private async receive(message: Message | ViewerRequest): Promise<void> {
    if (!('viewer' in message)) return this.grids.receive(message, (reply) => this.post(reply));
    const { viewer, table } = message;
    if (viewer === 'query')
      await vscode.commands.executeCommand('toolcrib.queryDatabase', { file: this.file, table });
    else if (viewer === 'load' || !this.lastLoad) await this.show(table);
    else this.post(this.state);
  }

  private async load(wanted: string | undefined): Promise<ShownTable | undefined> {
    if (this.state?.grid) this.grids.remove(this.state.grid.id);
    const strings = {
      table: vscode.l10n.t('Table'),
      query: vscode.l10n.t('Query in a Notebook'),
      refresh: vscode.l10n.t('Refresh'),
    };
    const state: ViewerState = { tables: [], strings };
    let found: ShownTable | undefined;
    try {
      const connection = await this.connect();
      const tables = await connection.schema();
      const chosen = tables.find(({ name }) => name === wanted) ?? (await this.firstOf(connection, tables));
      state.tables = tables.map(({ name }) => name);
      state.table = chosen?.name;
      if (chosen) found = await this.read(connection, chosen.name);
      else if (tables.length > 0) state.message = vscode.l10n.t('Choose a view to see its rows.');
      else state.message = vscode.l10n.t('No tables yet');
    } catch (thrown) {
      const { message, hint } = ToolcribError.from(thrown);
      state.message = `${message} ${hint}`;
    }
    this.post((this.state = { ...state, grid: found?.grid }));
    return found;
  }

  /** What to show first. A view may be slow, so tables come first. No view if any may call a UDF: opening runs no script. */
  private async firstOf(connection: Connection, tables: TableInfo[]): Promise<TableInfo | undefined> {
    const table = tables.find(({ kind }) => kind === 'table');
    if (table || tables.length === 0) return table;
    const { results } = await connection.run('select group_concat(sql, char(10)) from sqlite_schema');
    if (!results[0]) return undefined;
    const { rows } = await connection.page(results[0].id, { offset: 0, limit: 1 });
    connection.release([results[0].id]);
    const called = calledNames(String(rows[0]?.[0]));
    const functions = await (await this.services.workspaces.forFile(this.file).sql()).functions();
    if (functions.some(({ name }) => called.has(name.toLowerCase()))) return undefined;
    return tables.find(({ problem }) => !problem) ?? tables[0];
  }

  private async read(connection: Connection, table: string): Promise<ShownTable> {
    const outcome = await withProgress(vscode.l10n.t('Reading {0}', table), (observer) =>
      connection.run(`select * from ${quoteName(table)}`, observer),
    );
    if (!outcome.ok) throw ToolcribError.fromInfo(outcome.error);
    const workspace = this.services.workspaces.forFile(this.file);
    const folder = path.dirname(this.file);
    const shown = { workspace, connection, result: outcome.results[0]!, viewId: 'default', folder };
    return { shown, grid: await this.grids.add(shown) };
  }

  private connect(): Promise<Connection> {
    if (this.isClosed) throw new vscode.CancellationError();
    this.services.trust.assert();
    return (this.connection ??= connectTo(this.services, this.file));
  }

  private post(message: unknown): void {
    if (message && !this.isClosed) void this.panel.webview.postMessage(message);
  }

  dispose(): void {
    this.isClosed = true;
    this.connection?.then((open) => open.close()).catch((thrown) => this.services.errors.record(thrown));
  }
}
