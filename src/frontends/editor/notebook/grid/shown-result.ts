import { GRID_LIMITS, type GridPage, type GridView, type Interval } from '../../../../protocol/grid';
import type { Page, PageRequest, StatementResult } from '../../../../model/sql';
import type { Connection } from '../../../../sql/connection';
import { errorLine } from '../../../../sql/error-line';
import type { Workspace } from '../../../../workspace';
import { gridRows } from './cell-text';

/** A result that a grid shows. Its rows are in the connection's guest. */
export interface ShownResult {
  workspace: Workspace;
  connection: Connection;
  result: StatementResult;
  /** An action's `context.viewId`: where it was run from. */
  viewId: string;
  /** Where an export is offered first. */
  folder: string;
}

/** The core cuts a page short where its rows are large, so one range may take several. */
async function* pagesOf({ connection, result }: ShownResult, request: PageRequest): AsyncIterable<Page> {
  const end = request.offset + request.limit;
  for (let offset = request.offset; offset < end;) {
    const page = await connection.page(result.id, { ...request, offset, limit: end - offset });
    yield page;
    offset += page.rows.length;
    if (page.rows.length === 0 || offset >= page.total) return;
  }
}

export async function gridPage(
  shown: ShownResult,
  view: GridView,
  offset: number,
  limit: number,
): Promise<GridPage> {
  const request = { ...view, offset, limit, longestValue: GRID_LIMITS.shownCharacters, formatted: true };
  const whole: GridPage = { rows: [], rowCount: 0 };
  for await (const page of pagesOf(shown, request)) {
    whole.rows.push(...gridRows(page));
    whole.rowCount = page.total;
    if (page.formatError) whole.warning = errorLine(page.formatError, shown.workspace.root);
  }
  return whole;
}

export async function* selectedPages(
  shown: ShownResult,
  view: GridView,
  rows: Interval[],
  longestValue?: number,
): AsyncIterable<Page> {
  for (const [first, last] of rows)
    yield* pagesOf(shown, { ...view, offset: first, limit: last - first + 1, longestValue });
}
