import type { GridData, GridEvent, GridEvents, GridMethods } from '../../../protocol/grid';
import { Peer, type Handlers } from '../../../protocol/rpc';

export interface Port {
  post(message: unknown): void;
  listen(listener: (message: object) => void): unknown;
}

export type Ask = Peer<GridMethods>['call'];

/** Requests to the editor and its events, for all the grids of one page. */
export class HostLink {
  private readonly editor: Peer<GridMethods>;
  private readonly listeners = new Set<(event: GridEvent) => void>();

  /** There is no port where an output is shown without the extension. */
  constructor(private readonly port: Port | undefined) {
    const handlers: Handlers<GridEvents> = {
      changed: (event) => this.listeners.forEach((listener) => listener(event)),
    };
    this.editor = new Peer((message) => port?.post(message), handlers);
    port?.listen((message) => this.editor.receive(message));
  }

  askFor({ id, strings }: GridData): Ask {
    return (method, params) =>
      this.port
        ? this.editor.call(method, Object.assign({ grid: id }, params))
        : Promise.reject(new Error(strings.disconnected));
  }

  /** Returns the way to stop. */
  follow(grid: string, listener: (event: GridEvent) => void): () => void {
    const own = (event: GridEvent) => event.grid === grid && listener(event);
    this.listeners.add(own);
    return () => this.listeners.delete(own);
  }
}
