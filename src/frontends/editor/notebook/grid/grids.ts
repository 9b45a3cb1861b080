import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { ToolcribError } from '../../../../base/errors';
import {
  countIn,
  GRID_LIMITS,
  type GridAnswer,
  type GridData,
  type GridEvent,
  type GridMethod,
  type GridParams,
  type GridReply,
  type GridRequest,
} from '../../../../protocol/grid';
import type { Outcome } from '../../../../model/outcome';
import type { Services } from '../../services/services';
import { copyCells, openValue } from './copy';
import { exportResult } from './export';
import { actionsFor, runOnRows } from './row-actions';
import { gridPage, type ShownResult } from './shown-result';
import { goneText, gridStrings, rowsText } from './strings';

type Handlers = { [Method in GridMethod]: (params: GridParams<Method>) => Promise<GridAnswer<Method>> };

interface Grid extends ShownResult {
  /** Counts the changes to its rows. */
  revision: number;
}

/** The grids of one notebook or database editor: keeps their results, and serves what they ask. */
export class Grids {
  private readonly grids = new Map<string, Grid>();
  /** The grid that offers Undo. */
  private undoGrid: string | undefined;

  constructor(
    private readonly services: Services,
    private readonly post: (event: GridEvent) => void,
  ) {}

  async add(shown: ShownResult): Promise<GridData> {
    const page = await gridPage(shown, { filter: '' }, 0, GRID_LIMITS.pageRows);
    const id = randomUUID();
    this.grids.set(id, { ...shown, revision: 0 });
    const locale = vscode.env.language;
    return { id, columns: shown.result.columns, ...page, locale, strings: gridStrings() };
  }

  remove(id: string): void {
    const grid = this.grids.get(id);
    grid?.connection.release([grid.result.id]);
    this.grids.delete(id);
  }

  /** For when their results are lost already. */
  forgetAll(): void {
    this.grids.clear();
    this.checkUndo();
  }

  /** Withdraws the offer of Undo once another change has ended it. */
  checkUndo(): void {
    if (!this.undoGrid || this.grids.get(this.undoGrid)?.connection.undoable) return;
    this.post({ grid: this.undoGrid, rowsChanged: false, canUndo: false });
    this.undoGrid = undefined;
  }

  /** Never rejects. */
  async answer({ grid: id, request, method, params }: GridRequest): Promise<GridReply> {
    const grid = this.grids.get(id);
    if (!grid) return { request, error: goneText() };
    try {
      const handlers = this.handlersFor(id, grid);
      if (!Object.hasOwn(handlers, method)) throw new Error(`A grid has no method ${String(method)}.`);
      return { request, answer: await handlers[method](params as never) };
    } catch (thrown) {
      const { code, message } = ToolcribError.from(thrown);
      if (method !== 'page' && method !== 'actions') void this.services.errors.show(thrown);
      return { request, error: method === 'page' && code === 'NOT_FOUND' ? goneText() : message };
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

  private changed(id: string, grid: Grid): void {
    grid.revision++;
    if (this.undoGrid && this.undoGrid !== id)
      this.post({ grid: this.undoGrid, rowsChanged: false, canUndo: false });
    const canUndo = grid.connection.undoable !== undefined;
    this.undoGrid = canUndo ? id : undefined;
    this.post({ grid: id, rowsChanged: true, canUndo });
  }

  private handlersFor(id: string, grid: Grid): Handlers {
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
