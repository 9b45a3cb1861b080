// The wire format between processes: two 32-bit lengths, JSON, then the raw `bytes` of the body if it has any.
// Guests do not use Node's own IPC, where a malformed message throws in the host and there is no size limit.
import type { Socket } from 'node:net';
import { cancelled, ToolcribError } from '../base/errors';
import { isRecord } from '../base/json';
import { MIB } from '../base/limits';
import { Peer, type Handlers, type Message } from './rpc';

export interface FrameLimits {
  jsonBytes: number;
  rawBytes: number;
}

export const HEADER_BYTES = 8;
const NO_BYTES = 0xffffffff;
// Up to here, copying costs less than a second write.
const MOST_COPIED_BYTES = 64 * 1024;

export function tooLarge(what: string, bytes: number, limit: number): ToolcribError {
  const size = (bytes / MIB).toFixed(1);
  return new ToolcribError(
    'TOO_LARGE',
    `${what} is ${size} MiB; the limit is ${Math.floor(limit / MIB)} MiB.`,
  );
}

/** The pieces of one frame, to be written in order. */
export function encodeFrame(message: Message): Uint8Array[] {
  const { id, re, method, body, blocking } = message;
  const raw = isRecord(body) && body.bytes instanceof Uint8Array ? body.bytes : undefined;
  const json = JSON.stringify(
    raw ? { id, re, method, body: { ...(body as object), bytes: undefined }, blocking } : message,
  );
  const length = Buffer.byteLength(json);
  const joined = raw && raw.length <= MOST_COPIED_BYTES ? raw : undefined;
  const frame = Buffer.allocUnsafe(HEADER_BYTES + length + (joined?.length ?? 0));
  frame.writeUInt32LE(length, 0);
  frame.writeUInt32LE(raw ? raw.length : NO_BYTES, 4);
  frame.write(json, HEADER_BYTES);
  if (joined) frame.set(joined, HEADER_BYTES + length);
  return raw && !joined ? [frame, raw] : [frame];
}

/** Cuts a stream into messages. Throws on anything that is not a frame within the limits. */
export class FrameDecoder {
  private chunks: Buffer[] = [];
  private buffered = 0;
  private needed = HEADER_BYTES;

  constructor(
    private readonly onMessage: (message: Message) => void,
    private readonly limits?: FrameLimits,
  ) {}

  push(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.buffered += chunk.length;
    while (this.buffered >= this.needed) {
      const data = this.chunks.length === 1 ? this.chunks[0]! : Buffer.concat(this.chunks);
      const jsonEnd = HEADER_BYTES + data.readUInt32LE(0);
      const rawLength = data.readUInt32LE(4);
      const end = jsonEnd + (rawLength === NO_BYTES ? 0 : rawLength);
      this.checkSize(jsonEnd - HEADER_BYTES, end - jsonEnd);
      if (data.length < end) {
        this.chunks = [data];
        this.needed = end;
        return;
      }
      this.chunks = data.length > end ? [data.subarray(end)] : [];
      this.buffered = data.length - end;
      this.needed = HEADER_BYTES;
      const message: unknown = JSON.parse(data.toString('utf8', HEADER_BYTES, jsonEnd));
      if (!isRecord(message)) throw new Error('A message must be an object.');
      if (rawLength !== NO_BYTES && isRecord(message.body)) message.body.bytes = data.subarray(jsonEnd, end);
      this.onMessage(message);
    }
  }

  private checkSize(jsonBytes: number, rawBytes: number): void {
    if (!this.limits) return;
    if (jsonBytes > this.limits.jsonBytes) throw tooLarge('A message', jsonBytes, this.limits.jsonBytes);
    if (rawBytes > this.limits.rawBytes) throw tooLarge('A message', rawBytes, this.limits.rawBytes);
  }
}

/** A peer that speaks frames on a socket. Once that closes, its calls fail with `closedError`. */
export function socketPeer<Remote, Own>(
  socket: Socket,
  handlers: Partial<Handlers<Own>>,
  closedError: Error = cancelled(),
): Peer<Remote> {
  const peer = new Peer<Remote>(
    (message) => encodeFrame(message).forEach((piece) => socket.write(piece)),
    handlers,
  );
  const decoder = new FrameDecoder((message) => peer.receive(message));
  socket.on('data', (chunk) => {
    try {
      decoder.push(chunk);
    } catch {
      socket.destroy();
    }
  });
  socket.on('error', () => undefined).on('close', () => peer.close(closedError));
  return peer;
}
