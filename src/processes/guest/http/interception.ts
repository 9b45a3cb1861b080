import { syncBuiltinESMExports } from 'node:module';
import { ClientRequestInterceptor } from '@mswjs/interceptors/ClientRequest';
import { codedError } from '../../../base/errors';
import type { HttpHostApi, HttpMode, HttpRequest } from '../../../protocol/http';
import type { HostLink } from '../host-link';
import { decoded, encoded, readBody } from './bodies';

/** How long a body that the script did not wait for may still take. */
const GRACE_MS = 1000;
const WITHOUT_BODY = [101, 204, 205, 304];

/** `fetch` decompresses a response and follows redirects before the script sees it. `node:http` does neither. */
type Client = 'fetch' | 'http';

async function described(request: Request): Promise<HttpRequest> {
  const { method, url, headers } = request;
  return { method, url, headers: [...headers], ...decoded(await readBody(request.clone()), headers) };
}

/** Shows the host each request of `fetch` and `node:http`, to record it or to have it answered from a recording. */
export class HttpInterception {
  /** The responses that are still being read, each with a way to stop. */
  private readonly reading = new Map<Promise<unknown>, () => void>();

  constructor(
    private readonly host: HostLink<HttpHostApi>,
    private readonly mode: HttpMode,
  ) {
    this.interceptFetch();
    this.interceptHttp();
    syncBuiltinESMExports();
  }

  /** Resolves once the host has every response so far. */
  async settled(): Promise<void> {
    const timer = setTimeout(() => this.reading.forEach((stop) => stop()), GRACE_MS);
    await Promise.all(this.reading.keys());
    clearTimeout(timer);
  }

  private interceptFetch(): void {
    const native = globalThis.fetch;
    globalThis.fetch = async (input, init) => {
      const request = new Request(input, init);
      if (!/^https?:/.test(request.url)) return native(request);
      request.signal.throwIfAborted();
      if (this.mode === 'replay') {
        return this.replay(request, 'fetch').catch((cause: unknown) => {
          throw new TypeError('fetch failed', { cause });
        });
      }
      const id = await this.host.call('recordRequest', await described(request));
      const response = await native(request, { dispatcher: init?.dispatcher });
      this.record(id, response.clone(), 'fetch');
      return response;
    };
  }

  private interceptHttp(): void {
    const interceptor = new ClientRequestInterceptor();
    const ids = new Map<string, number>();
    interceptor.on('request', async ({ request, requestId, controller }) => {
      try {
        if (this.mode === 'replay') controller.respondWith(await this.replay(request, 'http'));
        else ids.set(requestId, await this.host.call('recordRequest', await described(request)));
      } catch (error) {
        controller.errorWith(error as Error);
      }
    });
    interceptor.on('response', ({ requestId, response }) => {
      const id = ids.get(requestId);
      if (id !== undefined) this.record(id, response, 'http');
      ids.delete(requestId);
    });
    interceptor.apply();
  }

  private record(id: number, response: Response, client: Client): void {
    const { status, statusText, headers, redirected, url } = response;
    let stop!: () => void;
    const done = readBody(response, new Promise<void>((resolve) => (stop = resolve)))
      .then((body) => (client === 'http' ? decoded(body, headers) : body))
      .then((body) => {
        const head = { id, status, statusText, headers: [...headers], ...(redirected && { url }) };
        return this.host.call('recordResponse', { ...head, ...body });
      })
      // The call is over, and so is its recording.
      .catch(() => undefined)
      .finally(() => this.reading.delete(done));
    this.reading.set(done, stop);
  }

  private async replay(request: Request, client: Client): Promise<Response> {
    const recorded = await this.host.call('replayRequest', await described(request));
    if (!recorded) throw codedError('ECONNRESET', 'This request got no answer when it was recorded.');
    const { status, statusText, url } = recorded;
    const headers = new Headers(recorded.headers);
    const hasBody = request.method !== 'HEAD' && !WITHOUT_BODY.includes(status);
    const bytes = client === 'http' ? encoded(recorded.bytes, headers) : recorded.bytes;
    if (hasBody && headers.has('content-length')) headers.set('content-length', `${bytes.length}`);
    const response = new Response(hasBody ? (bytes as Uint8Array<ArrayBuffer>) : null, {
      status,
      statusText,
      headers,
    });
    return Object.defineProperties(response, {
      url: { value: url ?? request.url },
      redirected: { value: !!url },
    });
  }
}
