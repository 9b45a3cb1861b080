import { ERROR_CODES, ToolcribError, type ErrorCode } from '../base/errors';
import { fieldsOf } from '../base/json';

/** A request, a notification or an answer. */
export interface Message {
  /** A request that wants an answer has `id`, and the answer has the same number in `re`. */
  id?: number;
  re?: number;
  method?: string;
  body?: unknown;
  error?: unknown;
  /** The guest has stopped its event loop to wait for the answer. */
  blocking?: boolean;
}

/** An API is an interface whose methods take at most one argument. */
export type ArgumentOf<Method> = Method extends (argument: infer A) => unknown ? A : never;
export type ResultOf<Method> = Method extends (argument: never) => infer R ? Awaited<R> : never;

/** One end's implementation of an API. */
export type Handlers<Api> = { [Name in keyof Api]: (argument: ArgumentOf<Api[Name]>) => Reply<Api[Name]> };

/** The same, for the host: whatever the API declares, a guest may have sent anything. */
export type UntrustedHandlers<Api> = {
  [Name in keyof Api]: (sent: Record<string, unknown>) => Reply<Api[Name]>;
};

type Reply<Method> = ResultOf<Method> | Promise<ResultOf<Method>>;
type Handler = (argument: never) => unknown;

/** The handlers themselves, or a function that finds the one for a method. */
export type HandlerSource = object | ((method: string) => Handler | undefined);

export function handlerIn(source: HandlerSource | undefined, method: string): Handler | undefined {
  if (typeof source === 'function') return source(method);
  return source && Object.hasOwn(source, method) ? (source as Record<string, Handler>)[method] : undefined;
}

/** Rebuilds an error that the other end sent, keeping only well-formed fields. */
export function errorFromWire(sent: unknown): ToolcribError {
  const { code, message, hint, scriptCode } = fieldsOf(sent);
  const known = ERROR_CODES.includes(code as ErrorCode) ? (code as ErrorCode) : 'CRASHED';
  return new ToolcribError(known, typeof message === 'string' ? message : 'An unknown error.', {
    hint: typeof hint === 'string' ? hint : undefined,
    scriptCode: typeof scriptCode === 'string' ? scriptCode : undefined,
  });
}

interface Pending {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** Requests and answers over any transport. `Remote` is the API of the other end. */
export class Peer<Remote> {
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;
  private closedWith: Error | undefined;

  constructor(
    private readonly send: (message: Message) => void,
    private readonly handlers?: HandlerSource,
  ) {}

  call<Name extends keyof Remote & string>(
    method: Name,
    body: ArgumentOf<Remote[Name]>,
  ): Promise<ResultOf<Remote[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.closedWith) throw this.closedWith;
      const id = ++this.lastId;
      this.send({ id, method, body });
      this.pending.set(id, { resolve, reject });
    });
  }

  notify<Name extends keyof Remote & string>(method: Name, body: ArgumentOf<Remote[Name]>): void {
    if (!this.closedWith) this.send({ method, body });
  }

  receive(message: Message): void {
    // Notifications, such as a last log line, are still delivered after the close.
    if (this.closedWith && message.id !== undefined) return;
    if (typeof message.method === 'string') return void this.answer(message.method, message);
    const pending = this.pending.get(message.re as number);
    this.pending.delete(message.re as number);
    if (message.error === undefined) pending?.resolve(message.body);
    else pending?.reject(errorFromWire(message.error));
  }

  /** Rejects every pending and later call. */
  close(reason: Error): void {
    this.closedWith ??= reason;
    for (const pending of this.pending.values()) pending.reject(reason);
    this.pending.clear();
  }

  private async answer(method: string, { id, body, blocking }: Message): Promise<void> {
    const reply = (answer: Message) => {
      if (typeof id === 'number' && !this.closedWith) this.send(answer);
    };
    try {
      const handler = handlerIn(this.handlers, method);
      if (!handler) throw new ToolcribError('TOOL_FAILED', `${method} is not available here.`);
      reply({ re: id, blocking, body: await handler(fieldsOf(body) as never) });
    } catch (error) {
      reply({ re: id, blocking, error: ToolcribError.from(error).toJSON() });
    }
  }
}
