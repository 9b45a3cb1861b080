import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { messageOf } from '../../base/errors';
import { isRecord } from '../../base/json';
import { LIMITS, MIB } from '../../base/limits';

/** Room for the largest arguments that a tool takes. */
export const BODY_BYTES = LIMITS.valueBytes + MIB;

/** An error response. AgentScope's protocol uses status 500 for any error without a status of its own. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status = 500,
    readonly headers: Record<string, string> = {},
    /** For Toolcrib's client, which rejects with the same error as a local session. */
    readonly error?: object,
  ) {
    super(message);
  }
}

// Digests are of equal length, so not even the token's length shows in the time taken.
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export function checkToken({ headers }: IncomingMessage, token: string): void {
  const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
  if (given !== undefined && timingSafeEqual(digest(given), digest(token))) return;
  const cause = given === undefined ? 'A token is needed' : 'The token is wrong';
  throw new Refusal(`${cause}: send the service's as "Authorization: Bearer TOKEN".`, 401, {
    'www-authenticate': 'Bearer',
  });
}

const tooLarge = (size: number, limit: number): Refusal | undefined =>
  size > limit
    ? new Refusal(`The request is over ${limit / MIB} MiB. Send the data in smaller pieces.`, 413)
    : undefined;

/**
 * Past the limit it keeps nothing more but goes on reading, so that the sender gets to see the refusal.
 * @param objection is told the size so far
 */
export function bytesOf(
  request: IncomingMessage,
  objection?: (size: number) => Refusal | undefined,
  limit = BODY_BYTES,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const refuseIf = (refusal: Refusal | undefined): void => {
      if (!refusal) return;
      request.off('data', keep).resume();
      chunks.length = 0;
      reject(refusal);
    };
    const keep = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      refuseIf(tooLarge(size, limit) ?? objection?.(size));
    };
    request
      .on('data', keep)
      .on('error', reject)
      .on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    refuseIf(tooLarge(Number(request.headers['content-length']), limit));
  });
}

export async function bodyOf(request: IncomingMessage): Promise<Record<string, unknown>> {
  const bytes = await bytesOf(request);
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (thrown) {
    throw new Refusal(
      `The body is not JSON in UTF-8 (${messageOf(thrown)}). Send {} where there are no arguments.`,
    );
  }
  if (!isRecord(body)) throw new Refusal('The body must be a JSON object of named arguments.');
  return body;
}

/** A client's text, short enough to repeat in an answer. */
export const shown = (text: string): string => JSON.stringify(text.slice(0, 200));
