import http from 'node:http';
import https from 'node:https';
import {
  ERROR_CODES,
  messageOf,
  systemCodeOf,
  ToolcribError,
  tryOr,
  type ErrorCode,
} from '../../base/errors';
import { fieldsOf, isRecord } from '../../base/json';
import { LIMITS, LONGEST_TIMER_MS, MIB } from '../../base/limits';
import type { LogEntry, Observer } from '../../model/outcome';
import type { RemoteOptions } from '../backend';
import { LARGEST_FILE_BYTES } from '../files/files';
import { LINES_TYPE, WIRE_HEADER, WIRE_VERSION, type Reply } from './wire';

const REPLY_BYTES = 2 * LIMITS.valueBytes;
const DEFAULT_WAIT_MS = 30_000;
export const SEE_ITS_LOG = "See the service's own log for more.";

export interface RequestOptions extends Pick<Observer, 'signal' | 'onLog'> {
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

/** Hands each line to `onLog`, and yields the reply, which ends without a line break. */
async function* withoutLogs(chunks: AsyncIterable<Buffer>, onLog: Observer['onLog']): AsyncIterable<Buffer> {
  let line: Buffer[] = [];
  let size = 0;
  for await (let chunk of chunks) {
    for (let end; (end = chunk.indexOf('\n')) >= 0; chunk = chunk.subarray(end + 1)) {
      const text = Buffer.concat([...line, chunk.subarray(0, end)]).toString();
      tryOr(() => onLog?.((JSON.parse(text) as { log: LogEntry }).log), undefined);
      [line, size] = [[], 0];
    }
    line.push(chunk);
    if ((size += chunk.length) > REPLY_BYTES) break;
  }
  yield* line;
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

  post(route: string, body: object, options: RequestOptions = {}): Promise<Reply> {
    const { onLog } = options;
    const headers = { ...options.headers, ...(onLog && { accept: LINES_TYPE }) };
    return this.exchange(route, options, async (signal) => {
      const response = await this.send('POST', route, JSON.stringify(body), signal, headers);
      const chunks =
        response.headers['content-type'] === LINES_TYPE ? withoutLogs(response, onLog) : response;
      return this.replyOf(route, response, (await this.bytesOf(route, chunks, REPLY_BYTES)).toString());
    });
  }

  /** Sends a file to `toolcrib serve`, or without `bytes` fetches it. A fault of the file keeps its own code. */
  file(id: string, path: string, bytes: Uint8Array | undefined, options: RequestOptions): Promise<Buffer> {
    const name = bytes ? 'upload' : 'download';
    const query = new URLSearchParams({ path, format: 'bytes' }).toString();
    const route = `proxy/${encodeURIComponent(id)}/workspace/file?${query}`;
    return this.exchange(name, options, async (signal) => {
      const headers = { 'content-type': 'application/octet-stream' };
      const response = await this.send(bytes ? 'PUT' : 'GET', route, bytes, signal, headers);
      const body = await this.bytesOf(name, response, LARGEST_FILE_BYTES);
      if (response.statusCode === 200) return body;
      const { error } = fieldsOf(tryOr((): unknown => JSON.parse(body.toString()), undefined));
      const { code, message, hint } = fieldsOf(error);
      if (ERROR_CODES.includes(code as ErrorCode))
        throw new ToolcribError(code as ErrorCode, String(message), { hint: String(hint) });
      throw this.unexpected(name, this.replyOf(name, response, body.toString()));
    });
  }

  private async exchange<T>(
    route: string,
    options: RequestOptions,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const { signal, waitMs = DEFAULT_WAIT_MS, timeoutError } = options;
    signal?.throwIfAborted();
    const aborter = new AbortController();
    const timedOut = timeoutError ?? this.fault(route, `no answer came within ${waitMs / 1000} s.`);
    const timer = setTimeout(() => aborter.abort(timedOut), Math.min(waitMs, LONGEST_TIMER_MS));
    const cancel = (): void => aborter.abort(signal?.reason);
    signal?.addEventListener('abort', cancel);
    try {
      return await work(aborter.signal);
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

  private send(
    method: string,
    route: string,
    body: string | Uint8Array | undefined,
    signal: AbortSignal,
    more = {},
  ): Promise<http.IncomingMessage> {
    const headers = {
      'content-type': 'application/json',
      [WIRE_HEADER]: WIRE_VERSION,
      ...(this.token && { authorization: `Bearer ${this.token}` }),
      ...more,
    };
    // A connection of its own: if a reused one broke, nobody could tell whether the tool had run.
    const options = { method, headers, signal, agent: false };
    // In the editor this follows the user's proxy and certificate settings, as is right for an address of their own.
    // eslint-disable-next-line no-restricted-syntax
    const { request } = this.base.protocol === 'https:' ? https : http;
    return new Promise((resolve, reject) => {
      request(new URL(route, this.base), options, resolve).on('error', reject).end(body);
    });
  }

  private async bytesOf(route: string, response: AsyncIterable<Buffer>, limit: number): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response) {
      if ((size += chunk.length) > limit) {
        throw this.fault(route, `its answer is over ${limit / MIB} MiB.`, 'Ask for less at a time.');
      }
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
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
    return { data: body.data, detail, reused: body.reused === true, kept: body.kept === true };
  }
}
