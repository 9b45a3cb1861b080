import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { ToolcribError } from '../../../../base/errors';
import {
  countIn,
  GRID_LIMITS,
  GRID_TEXTS,
  type GridData,
  type GridEvents,
  type GridMethods,
  type GridParams,
} from '../../../../protocol/grid';
import { handlerIn, Peer, type Handlers, type Message } from '../../../../protocol/rpc';
import type { Outcome } from '../../../../model/outcome';
import type { RowEdit } from '../../../../sql/connection';
import { translated } from '../../services/localized';
import type { Services } from '../../services/services';
import { copyCells, openValue } from './copy';
import { applyEdit, textToEdit } from './edits';
import { exportResult } from './export';
import { actionsFor, positionsOf, runOnRows } from './row-actions';
import { gridPage, type ShownResult } from './shown-result';
import { goneText, rowsText } from './strings';

/** The grid itself shows why one of these failed. */
const SHOWN_IN_GRID = ['page', 'actions', 'textToEdit', 'edit', 'tableColumns', 'addRow', 'deleteRows'];

interface Grid extends ShownResult {
  /** Counts the changes to its rows. */
  revision: number;
}

/** The grids of one notebook or database editor: keeps their results, and answers their requests. */
export class Grids {
  private readonly grids = new Map<string, Grid>();
  /** The grid that offers Undo. */
  private undoGrid: string | undefined;
  private readonly pages: Peer<GridEvents>;

  constructor(
    private readonly services: Services,
    broadcast: (message: Message) => void,
  ) {
    this.pages = new Peer(broadcast);
  }

  async add(shown: ShownResult): Promise<GridData> {
    const page = await gridPage(shown, { filter: '' }, 0, GRID_LIMITS.pageRows);
    const id = randomUUID();
    this.grids.set(id, { ...shown, revision: 0 });
    const locale = vscode.env.language;
    const { columns, source } = shown.result;
    return { id, columns, editable: !source.reason, ...page, locale, strings: translated(GRID_TEXTS) };
  }

  remove(id: string): void {
    const grid = this.grids.get(id);
    grid?.connection.release([grid.result.id]);
    this.grids.delete(id);
  }

  /** Drops every grid without releasing its result: the connection that held them is gone. */
  forgetAll(): void {
    this.grids.clear();
    this.checkUndo();
  }

  /** Withdraws the offer of Undo once another change has ended it. */
  checkUndo(): void {
    if (!this.undoGrid || this.grids.get(this.undoGrid)?.connection.undoable) return;
    this.pages.notify('changed', { grid: this.undoGrid, rowsChanged: false, canUndo: false });
    this.undoGrid = undefined;
  }

  /** A notebook may be open in several editors, each with its own page, so the caller says where to reply. */
  receive(request: Message, reply: (message: Message) => void): void {
    new Peer(reply, (method) => (params: { grid: string }) => this.answer(method, params)).receive(request);
  }

  private async answer(method: string, params: { grid: string }): Promise<unknown> {
    const grid = this.grids.get(params.grid);
    if (!grid) throw new Error(goneText());
    try {
      const handler = handlerIn(this.handlersFor(params.grid, grid), method);
      if (!handler) throw new Error(`A grid has no method ${method}.`);
      return await handler(params as never);
    } catch (thrown) {
      if (!SHOWN_IN_GRID.includes(method)) void this.services.errors.show(thrown);
      throw method === 'page' && ToolcribError.from(thrown).code === 'NOT_FOUND'
        ? new Error(goneText())
        : thrown;
    }
  }

  async act(id: string, params: GridParams<'act'>): Promise<{ name: string; outcome: Outcome } | undefined> {
    const grid = this.grids.get(id);
    if (!grid)
      throw new ToolcribError('NOT_FOUND', goneText(), { hint: vscode.l10n.t('Select them again.') });
    const { revision } = grid;
    return runOnRows(this.services, grid, params, {
      onChanged: () => this.changed(id, grid),
      isCurrent: () => grid.revision === revision,
    });
  }

  private changed(id: string, grid: Grid, isEdit = false): void {
    grid.revision++;
    if (this.undoGrid && this.undoGrid !== id)
      this.pages.notify('changed', { grid: this.undoGrid, rowsChanged: false, canUndo: false });
    const canUndo = grid.connection.undoable !== undefined;
    this.undoGrid = canUndo ? id : undefined;
    this.pages.notify('changed', { grid: id, rowsChanged: true, canUndo, isEdit });
  }

  private handlersFor(id: string, grid: Grid): Handlers<GridMethods> {
    const result = grid.result.id;
    const edit = async (change: RowEdit) => {
      await applyEdit(this.services, grid, change).finally(() => this.checkUndo());
      this.changed(id, grid, true);
    };
    return {
      page: ({ view, offset, limit }) => gridPage(grid, view, offset, Math.min(limit, GRID_LIMITS.chartRows)),
      copy: (params) => copyCells(grid, params),
      open: (params) => openValue(grid, params),
      export: (params) => exportResult(grid, params),
      actions: () => actionsFor(grid),
      act: async (params) => {
        const ran = await this.act(id, params);
        if (!ran) return '';
        return ran.outcome.ok
          ? vscode.l10n.t('Ran {0} on {1}', ran.name, rowsText(countIn(params.rows)))
          : vscode.l10n.t('{0} did not finish, and changed nothing', ran.name);
      },
      textToEdit: (params) => textToEdit(grid, params),
      async edit({ view, row, column, text }) {
        const [position = -1] = await positionsOf(grid, { view, rows: [[row, row]] });
        await edit({ op: 'update', result, position, column, text });
        return vscode.l10n.t('Saved');
      },
      tableColumns: async () => (await grid.connection.editableColumns(result)).columns,
      async addRow({ texts }) {
        await edit({ op: 'insert', result, texts });
        return vscode.l10n.t('Added a row');
      },
      async deleteRows(params) {
        const positions = await positionsOf(grid, params);
        await edit({ op: 'delete', result, positions });
        return vscode.l10n.t('Deleted {0}', rowsText(positions.length));
      },
      undo: async () => {
        const name = grid.connection.undoable ?? '';
        const outcome = await grid.connection.undo();
        if (outcome.ok) this.changed(id, grid);
        this.checkUndo();
        if (!outcome.ok) throw ToolcribError.fromInfo(outcome.error);
        return vscode.l10n.t('Undid {0}', name);
      },
    };
  }
}
