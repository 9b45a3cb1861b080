import { getEventListeners } from 'node:events';
import type { CallToolResult, JSONRPCMessage, RequestId } from '@modelcontextprotocol/sdk/types.js';
import { isRecord } from '../../base/json';
import { failure, type Observer, type Progress } from '../../model/outcome';
import { failureResult, withinLimit } from './results';

const INVALID_PARAMS = -32602;
// Small enough to leave the script's own steps their numbers.
const NUDGE = 1 / 1024;

export type CallTool = (
  name: string,
  args: Record<string, unknown>,
  observer: Observer,
) => Promise<CallToolResult>;

interface ToolCall {
  jsonrpc: '2.0';
  id: RequestId;
  method: 'tools/call';
  params?: Record<string, unknown>;
}

const isId = (value: unknown): value is RequestId => typeof value === 'string' || Number.isInteger(value);

export function isToolCall(message: unknown): message is ToolCall {
  if (!isRecord(message) || message.method !== 'tools/call') return false;
  const { jsonrpc, id, params = {} } = message;
  return jsonrpc === '2.0' && isId(id) && isRecord(params);
}

/** The protocol wants a number that grows with every notification. An install or a script may give none. */
function ascending(): (progress: Progress) => { progress: number; total?: number; message?: string } {
  let last = -NUDGE;
  return ({ step = -1, total, message }) => {
    last = step > last ? step : last + NUDGE;
    return { progress: last, total: total && Math.max(total, last), message };
  };
}

/** Answers `tools/call`. The SDK serves all else, but its dispatch takes longer than a whole call in the sandbox. */
export class ToolCalls {
  private readonly running = new Map<AbortController, RequestId>();
  /** Making a signal is slow, so one that nothing holds on to serves again. */
  private unused: AbortController | undefined;

  constructor(
    private readonly callTool: CallTool,
    private readonly send: (message: JSONRPCMessage) => void,
  ) {}

  /** @returns whether the message needs no other answer */
  take(message: JSONRPCMessage): boolean {
    if (isToolCall(message)) {
      void this.answer(message);
      return true;
    }
    if ('method' in message && message.method === 'notifications/cancelled') {
      for (const [controller, id] of this.running) if (id === message.params?.requestId) controller.abort();
    }
    return false;
  }

  dispose(): void {
    for (const controller of this.running.keys()) controller.abort();
  }

  private async answer({ id, params = {} }: ToolCall): Promise<void> {
    const { name, _meta: meta } = params;
    const args = params.arguments ?? {};
    if (typeof name !== 'string' || !isRecord(args)) {
      const message = 'tools/call takes a "name" and an object of "arguments".';
      return this.send({ jsonrpc: '2.0', id, error: { code: INVALID_PARAMS, message } });
    }
    const controller = this.unused ?? new AbortController();
    this.unused = undefined;
    this.running.set(controller, id);
    const { signal } = controller;
    const progressToken = isRecord(meta) ? meta.progressToken : undefined;
    const next = ascending();
    let isOpen = true;
    const onProgress = (progress: Progress) => {
      if (!isId(progressToken) || !isOpen || signal.aborted) return;
      this.send({
        jsonrpc: '2.0',
        method: 'notifications/progress',
        params: { ...next(progress), progressToken },
      });
    };
    const result = await this.callTool(name, args, { signal, onProgress }).then(withinLimit, (thrown) =>
      failureResult(failure(thrown)),
    );
    isOpen = false;
    this.running.delete(controller);
    if (signal.aborted) return;
    this.send({ jsonrpc: '2.0', id, result });
    if (getEventListeners(signal, 'abort').length === 0) this.unused = controller;
  }
}
