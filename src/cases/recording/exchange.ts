// An HTTP exchange as a recording holds it.
import { isUtf8 } from 'node:buffer';
import { tryOr } from '../../base/errors';
import { tryParse } from '../../base/json';
import type { HttpRequest, HttpResponse } from '../../protocol/http';
import { isCredentialHeader, type Redactor } from './redactor';

/** At most one of these. `json` only where writing it out again gives the very same text. */
export interface StoredBody {
  json?: unknown;
  /** A list holds its lines. */
  text?: string | string[];
  base64?: string;
}

export interface StoredRequest extends StoredBody {
  method: string;
  url: string;
}

export interface StoredResponse extends StoredBody {
  status: number;
  statusText?: string;
  url?: string;
  headers?: Record<string, string>;
}

export interface Exchange {
  request: StoredRequest;
  /** Absent where no answer came. */
  response?: StoredResponse;
}

/** They describe one connection or one moment, and would change with every recording. */
const TRANSIENT_HEADERS = ['connection', 'keep-alive', 'transfer-encoding', 'date'];

/** Latin-1 keeps every byte of a body that is not text. */
export function textOf(bytes: Uint8Array): { text: string; isText: boolean } {
  const isText = isUtf8(bytes) && !bytes.includes(0);
  return { text: Buffer.from(bytes).toString(isText ? 'utf8' : 'latin1'), isText };
}

function storedBody(bytes: Uint8Array, change: (text: string) => string): StoredBody {
  if (bytes.length === 0) return {};
  const given = textOf(bytes);
  const text = change(given.text);
  if (!given.isText) return { base64: Buffer.from(text, 'latin1').toString('base64') };
  const json = tryParse(text);
  if (tryOr(() => JSON.stringify(json), undefined) === text) return { json };
  return { text: text.includes('\n') ? text.split('\n') : text };
}

export function bodyText({ json, text = '', base64 }: StoredBody): string {
  if (base64 !== undefined) return Buffer.from(base64, 'base64').toString('latin1');
  return json === undefined ? [text].flat().join('\n') : JSON.stringify(json);
}

/** Its headers are left out: that is where credentials travel, under any name. */
export function storedRequest(
  { method, url, headers, bytes }: HttpRequest,
  redactor: Redactor,
): StoredRequest {
  const type = headers.find(([name]) => name === 'content-type')?.[1] ?? '';
  // A form's boundary is random.
  const boundary = /^multipart\/.*boundary="?([^";]+)/i.exec(type)?.[1];
  return {
    method,
    url: redactor.redact(url.replace(/#.*/, '')),
    ...storedBody(bytes, (text) =>
      redactor.redact(boundary ? text.replaceAll(`--${boundary}`, '--boundary') : text),
    ),
  };
}

export function storedResponse(response: HttpResponse, redactor: Redactor): StoredResponse {
  const { status, statusText, url, bytes } = response;
  const headers = response.headers
    .filter(([name]) => !TRANSIENT_HEADERS.includes(name) && !isCredentialHeader(name))
    .map(([name, value]) => [name, redactor.redact(value)] as const);
  return {
    status,
    statusText: redactor.redact(statusText),
    ...(url && { url: redactor.redact(url) }),
    headers: Object.fromEntries(headers),
    ...storedBody(bytes, redactor.redact),
  };
}

export function replayedResponse(stored: StoredResponse, { restore }: Redactor): HttpResponse {
  const { status, statusText = '', url, headers = {}, base64 } = stored;
  return {
    status,
    statusText,
    url: url && restore(url),
    headers: Object.entries(headers).map(([name, value]) => [name, restore(value)]),
    bytes: Buffer.from(restore(bodyText(stored)), base64 === undefined ? 'utf8' : 'latin1'),
  };
}
