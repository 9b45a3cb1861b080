import { GRID_LIMITS, type GridPage, type GridValue } from '../../../protocol/grid';

const { pageRows } = GRID_LIMITS;
const KEPT_PAGES = 30;

const pageOf = (row: number) => Math.floor(row / pageRows);

/**
 * The rows of one view that are near the screen. One page is fetched at a time, always one that is wanted
 * now, so dragging the scroll bar past ten thousand pages queues none of them.
 */
export class Pages {
  /** Undefined until the first page has come. */
  rowCount: number | undefined;
  error: string | undefined;
  warning: string | undefined;
  private readonly pages = new Map<number, GridValue[][]>();
  private wanted: number[] = [];
  private isFetching = false;

  constructor(
    private readonly fetchPage: (offset: number, limit: number) => Promise<GridPage>,
    private readonly onChange: () => void,
    firstPage?: GridPage,
  ) {
    if (firstPage) this.keep(0, firstPage);
  }

  row(index: number): GridValue[] | undefined {
    return this.pages.get(pageOf(index))?.[index % pageRows];
  }

  want(firstRow: number, lastRow: number): void {
    const first = pageOf(firstRow);
    const count = Math.max(pageOf(lastRow) - first + 1, 1);
    this.wanted = Array.from({ length: count }, (_, index) => first + index);
    if (!this.isFetching) void this.fetchWanted();
  }

  private async fetchWanted(): Promise<void> {
    const missing = () => this.wanted.find((page) => !this.pages.has(page));
    this.isFetching = true;
    try {
      for (let page = missing(); page !== undefined; page = missing()) {
        this.keep(page, await this.fetchPage(page * pageRows, pageRows));
        this.error = undefined;
        this.onChange();
      }
    } catch (thrown) {
      this.error = (thrown as Error).message;
      this.onChange();
    } finally {
      this.isFetching = false;
    }
  }

  private keep(page: number, { rows, rowCount, warning }: GridPage): void {
    this.warning ??= warning;
    this.rowCount = rowCount;
    this.pages.set(page, rows);
    if (this.pages.size <= KEPT_PAGES) return;
    const oldest = [...this.pages.keys()].find((kept) => !this.wanted.includes(kept));
    if (oldest !== undefined) this.pages.delete(oldest);
  }
}
