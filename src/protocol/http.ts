// How a guest's HTTP requests reach the host, while a case is recorded or replayed.
import { MIB } from '../base/limits';

export type HttpMode = 'record' | 'replay';

export const HTTP_BODY_BYTES = 8 * MIB;

export interface HttpBody {
  /** Decompressed. */
  bytes: Uint8Array;
  /** Why the body cannot be kept, such as "is over 8 MiB". */
  fault?: string;
}

export interface HttpRequest extends HttpBody {
  method: string;
  url: string;
  headers: [string, string][];
}

export interface HttpResponse extends HttpBody {
  status: number;
  statusText: string;
  headers: [string, string][];
  /** Where redirects led, if `fetch` followed any. */
  url?: string;
}

export interface HttpHostApi {
  /** Gives the number that its response is reported under. */
  recordRequest(request: HttpRequest): number;
  recordResponse(response: HttpResponse & { id: number }): void;
  /** Null where the request got no answer when it was recorded. Throws where it was not recorded. */
  replayRequest(request: HttpRequest): HttpResponse | null;
}
