import type {
  GridAnswer,
  GridData,
  GridEvent,
  GridMethod,
  GridParams,
  GridReply,
  GridRequest,
} from '../../../protocol/grid';

export interface Port {
  post(message: unknown): void;
  listen(listener: (message: object) => void): unknown;
}

export type Ask = <Method extends GridMethod>(
  method: Method,
  params: GridParams<Method>,
) => Promise<GridAnswer<Method>>;

/** Requests to the editor and its events, for all the grids of one page. */
export class HostLink {
  private readonly waiting = new Map<number, (reply: GridReply) => void>();
  private readonly listeners = new Set<(event: GridEvent) => void>();
  private requests = 0;

  /** There is no port where an output is shown without the extension. */
  constructor(private readonly port: Port | undefined) {
    port?.listen((message) => {
      if ('request' in message) this.settle(message as GridReply);
      else if ('rowsChanged' in message) this.listeners.forEach((listener) => listener(message as GridEvent));
    });
  }

  askFor({ id, strings }: GridData): Ask {
    return (method, params) =>
      new Promise((resolve, reject) => {
        if (!this.port) return reject(new Error(strings.disconnected));
        const request = ++this.requests;
        this.waiting.set(request, (reply) =>
          'error' in reply ? reject(new Error(reply.error)) : resolve(reply.answer as never),
        );
        this.port.post({ grid: id, request, method, params } satisfies GridRequest);
      });
  }

  /** Returns the way to stop. */
  follow(grid: string, listener: (event: GridEvent) => void): () => void {
    const own = (event: GridEvent) => event.grid === grid && listener(event);
    this.listeners.add(own);
    return () => this.listeners.delete(own);
  }

  private settle(reply: GridReply): void {
    this.waiting.get(reply.request)?.(reply);
    this.waiting.delete(reply.request);
  }
}
