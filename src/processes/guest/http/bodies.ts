import zlib from 'node:zlib';
import { MIB } from '../../../base/limits';
import { HTTP_BODY_BYTES, type HttpBody } from '../../../protocol/http';

const CODECS = new Map([
  ['gzip', { decode: zlib.gunzipSync, encode: zlib.gzipSync }],
  ['deflate', { decode: zlib.inflateSync, encode: zlib.deflateSync }],
  ['br', { decode: zlib.brotliDecompressSync, encode: zlib.brotliCompressSync }],
]);

const encodingOf = (headers: Headers) => headers.get('content-encoding')?.toLowerCase() ?? 'identity';
const unkept = (fault: string): HttpBody => ({ bytes: new Uint8Array(), fault });

/** Reads to the end, or as far as it got when the stream broke or `stop` settled. */
export async function readBody({ body }: Request | Response, stop?: Promise<unknown>): Promise<HttpBody> {
  const reader = body?.getReader() as ReadableStreamDefaultReader<Uint8Array> | undefined;
  const cancel = () => void reader?.cancel().catch(() => undefined);
  void stop?.then(cancel);
  const chunks: Uint8Array[] = [];
  for (let size = 0, chunk; (chunk = (await reader?.read().catch(() => undefined))?.value);) {
    chunks.push(chunk);
    if ((size += chunk.length) <= HTTP_BODY_BYTES) continue;
    cancel();
    return unkept(`is over ${HTTP_BODY_BYTES / MIB} MiB`);
  }
  return { bytes: Buffer.concat(chunks) };
}

/** Secrets can only be found in a body that is not compressed. */
export function decoded(body: HttpBody, headers: Headers): HttpBody {
  const encoding = encodingOf(headers);
  if (encoding === 'identity' || body.bytes.length === 0) return body;
  try {
    return { bytes: CODECS.get(encoding)!.decode(body.bytes, { maxOutputLength: HTTP_BODY_BYTES }) };
  } catch {
    return unkept(`cannot be decompressed (${encoding}) to ${HTTP_BODY_BYTES / MIB} MiB or less`);
  }
}

export function encoded(bytes: Uint8Array, headers: Headers): Uint8Array {
  return CODECS.get(encodingOf(headers))?.encode(bytes) ?? bytes;
}
