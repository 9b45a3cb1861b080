import http from 'node:http';
import https from 'node:https';
import { messageOf, systemCodeOf, ToolcribError, tryOr } from '../../base/errors';
import { isRecord } from '../../base/json';
import { LIMITS, LONGEST_TIMER_MS, MIB } from '../../base/limits';
import type { RemoteOptions } from '../backend';
import { WIRE_HEADER, WIRE_VERSION, type Reply } from './wire';

const REPLY_BYTES = 2 * LIMITS.valueBytes;
const DEFAULT_WAIT_MS = 30_000;
export const SEE_ITS_LOG = "See the service's own log for more.";

export interface RequestOptions {
  signal?: AbortSignal;
  waitMs?: number;
  /** What running out of time means, where it is not a fault of the service. */
  timeoutError?: ToolcribError;
  headers?: Record<string, string>;
}

const excerpt = (text: string): string => text.slice(0, 600).replace(/\s+/g, ' ').trim();

function checkedUrl(baseUrl: string): URL {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new ToolcribError(
      'REMOTE_FAILED',
      'baseUrl must be an http:// or https:// address without a password.',
      {
        hint: 'Write it like http://127.0.0.1:8000, and give the token as bearerToken.',
      },
    );
  }
  url.pathname = url.pathname.replace(/\/*$/, '/');
  return url;
}

/** Sends the requests of AgentScope's manager protocol, each once. Every failure is REMOTE_FAILED. */
export class Transport {
  private readonly base: URL;
  private readonly token: string;

  constructor({ baseUrl, bearerToken }: RemoteOptions) {
    this.base = checkedUrl(baseUrl);
    // A token read from a file ends in a line break.
    this.token = bearerToken?.trim() ?? '';
    if (/[^ -~]/.test(this.token)) {
      throw new ToolcribError('REMOTE_FAILED', 'bearerToken holds a character that HTTP cannot carry.', {
        hint: 'Copy the token again: it is one line of ASCII.',
      });
    }
  }

  fault(route: string, cause: string, hint?: string): ToolcribError {
    const address = this.base.origin + this.base.pathname.slice(0, -1);
    return new ToolcribError('REMOTE_FAILED', `${route} failed at ${address}: ${cause}`, { hint });
  }

  unexpected(route: string, data: unknown): ToolcribError {
    const hint = 'Check that the address is that of `toolcrib serve` or of an AgentScope manager.';
    return this.fault(route, `its answer does not fit the protocol: ${excerpt(JSON.stringify(data))}`, hint);
  }

  /** The reply's `data`, which must pass `fits`. */
  async ask<T>(
    route: string,
    body: object,
    fits: (data: unknown) => data is T,
    options?: RequestOptions,
  ): Promise<T> {
    const { data } = await this.post(route, body, options);
    if (!fits(data)) throw this.unexpected(route, data);
    return data;
  }

  async post(route: string, body: object, options: RequestOptions = {}): Promise<Reply> {
    const { signal, waitMs = DEFAULT_WAIT_MS, timeoutError, headers } = options;
    signal?.throwIfAborted();
    const aborter = new AbortController();
    const timedOut = timeoutError ?? this.fault(route, `no answer came within ${waitMs / 1000} s.`);
    const timer = setTimeout(() => aborter.abort(timedOut), Math.min(waitMs, LONGEST_TIMER_MS));
    const cancel = (): void => aborter.abort(signal?.reason);
    signal?.addEventListener('abort', cancel);
    try {
      const response = await this.send(route, JSON.stringify(body), aborter.signal, headers);
      return this.replyOf(route, response, await this.textOf(route, response));
    } catch (thrown) {
      aborter.signal.throwIfAborted();
      if (thrown instanceof ToolcribError) throw thrown;
      const [message, code = ''] = [messageOf(thrown), systemCodeOf(thrown)];
      const cause = message.includes(code) ? message : `${message} ${code}`.trim();
      throw this.fault(route, `${excerpt(cause)}.`, 'Check the address, and that the service is running.');
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }

  private send(route: string, json: string, signal: AbortSignal, more = {}): Promise<http.IncomingMessage> {
    const headers = {
      'content-type': 'application/json',
      [WIRE_HEADER]: WIRE_VERSION,
      ...(this.token && { authorization: `Bearer ${this.token}` }),
      ...more,
    };
    // A connection of its own: if a reused one broke, nobody could tell whether the tool had run.
    const options = { method: 'POST', headers, signal, agent: false };
    // In the editor this follows the user's proxy and certificate settings, as is right for an address of their own.
    // eslint-disable-next-line no-restricted-syntax
    const { request } = this.base.protocol === 'https:' ? https : http;
    return new Promise((resolve, reject) => {
      request(new URL(route, this.base), options, resolve).on('error', reject).end(json);
    });
  }

  private async textOf(route: string, response: http.IncomingMessage): Promise<string> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > REPLY_BYTES) {
        throw this.fault(route, `its answer is over ${REPLY_BYTES / MIB} MiB.`, 'Ask for less at a time.');
      }
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString();
  }

  private replyOf(route: string, { statusCode = 0, headers }: http.IncomingMessage, text: string): Reply {
    const body = tryOr((): unknown => JSON.parse(text), undefined);
    const detail = isRecord(body) && typeof body.detail === 'string' ? body.detail : undefined;
    if (statusCode >= 300) {
      const cause = headers.location ? `It redirects to ${headers.location}` : (detail ?? text);
      const hint = statusCode >= 500 ? SEE_ITS_LOG : undefined;
      throw this.fault(route, `HTTP ${statusCode}. ${excerpt(cause)}`, hint);
    }
    if (!isRecord(body) || !('data' in body)) throw this.unexpected(route, body ?? text);
    return { data: body.data, detail, reused: body.reused === true };
  }
}
