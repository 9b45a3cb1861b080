import type { SessionNode } from './nodes';
import { itemFor } from './tree-items';

interface Row {
  node: SessionNode;
  id: unknown;
  /** Its tree item, to tell whether that has changed. */
  json: string;
}

function rowFor(node: SessionNode): Row {
  const item = itemFor(node);
  return { node, id: item.id ?? item.label, json: JSON.stringify(item) };
}

/**
 * The rows that the view holds. Redrawing a row makes the editor forget all below it until it has fetched them again:
 * meanwhile their buttons name no row, and a drop on them is lost. So no more is redrawn than has changed.
 */
export class DrawnRows {
  /** By the parent row, and by `this` for the top. Of two overlapping draws the editor keeps the one begun last. */
  private readonly children = new WeakMap<object, Promise<Row[]>>();

  constructor(
    private readonly childrenOf: (parent?: SessionNode) => Promise<SessionNode[]>,
    private readonly redraw: (row?: SessionNode) => void,
  ) {}

  async draw(parent?: SessionNode): Promise<SessionNode[]> {
    const drawn = this.rowsOf(parent);
    this.children.set(parent ?? this, drawn);
    return (await drawn).map(({ node }) => node);
  }

  /** Redraws whatever is out of date below `parent`. */
  async update(parent?: SessionNode): Promise<void> {
    const drawn = this.children.get(parent ?? this);
    if (!drawn) return;
    const shown = await drawn;
    const now = await this.rowsOf(parent);
    if (this.children.get(parent ?? this) !== drawn) return;
    if (now.length !== shown.length || now.some(({ id }, index) => id !== shown[index]!.id))
      return this.replace(parent);
    await Promise.all(
      shown.map((row, index) => {
        const { node, json } = now[index]!;
        // The editor knows a row by its object.
        Object.assign(row.node, node);
        if (json === row.json) return this.update(row.node);
        row.json = json;
        return this.replace(row.node);
      }),
    );
  }

  private async rowsOf(parent?: SessionNode): Promise<Row[]> {
    return (await this.childrenOf(parent)).map(rowFor);
  }

  private replace(row?: SessionNode): void {
    this.children.delete(row ?? this);
    this.redraw(row);
  }
}
