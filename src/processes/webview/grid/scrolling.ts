export const ROW_HEIGHT = 22;

/** Browsers cap an element's height, some at 17 million device pixels. This leaves room for any zoom. */
const TALLEST = 2_000_000;

/**
 * Maps between `top`, the pixels of rows above the viewport, and the scroll bar's own position. They are the
 * same until the rows outgrow the tallest element; from there on one pixel of the scroll bar stands for several.
 */
export class ScrollScale {
  /** The height to give the scrolled element. */
  readonly height: number;
  readonly greatestTop: number;
  readonly isScaled: boolean;
  private readonly ratio: number;

  constructor(
    private readonly rowCount: number,
    private readonly viewport: number,
  ) {
    const fullHeight = rowCount * ROW_HEIGHT;
    this.height = Math.min(fullHeight, TALLEST);
    this.greatestTop = Math.max(fullHeight - viewport, 0);
    this.isScaled = fullHeight > TALLEST;
    this.ratio = this.isScaled ? this.greatestTop / (TALLEST - viewport) : 1;
  }

  clamp(top: number): number {
    return Math.max(0, Math.min(top, this.greatestTop));
  }

  topAt(scrollTop: number): number {
    // Under zoom a browser stops a fraction of a pixel short of the end, which is many rows once it is scaled.
    const isAtEnd = this.isScaled && scrollTop >= this.height - this.viewport - 1;
    return isAtEnd ? this.greatestTop : this.clamp(Math.round(scrollTop * this.ratio));
  }

  scrollTopAt(top: number): number {
    return top / this.ratio;
  }

  /** The nearest `top` at which all of the row shows. */
  revealing(row: number, top: number): number {
    return this.clamp(Math.min(row * ROW_HEIGHT, Math.max(top, (row + 1) * ROW_HEIGHT - this.viewport)));
  }

  visibleRows(top: number): number[] {
    const first = Math.floor(top / ROW_HEIGHT);
    const end = Math.min(Math.ceil((top + this.viewport) / ROW_HEIGHT), this.rowCount);
    return Array.from({ length: Math.max(end - first, 0) }, (_, index) => first + index);
  }
}
