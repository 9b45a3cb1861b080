import fs from 'node:fs';
import { Socket } from 'node:net';
import { systemCodeOf } from '../../base/errors';
import { encodeFrame, FrameDecoder } from '../../protocol/frames';
import { FROM_GUEST_FD, TO_GUEST_FD, type BaseHostApi } from '../../protocol/guest';
import {
  errorFromWire,
  Peer,
  type ArgumentOf,
  type HandlerSource,
  type Message,
  type ResultOf,
} from '../../protocol/rpc';

const READ_BYTES = 64 * 1024;

/** The guest's end of the channel. Writes block, so a log line is out before an endless loop begins. */
export class HostLink<Api = BaseHostApi> extends Peer<Api> {
  private readonly socket: Socket;

  constructor(handlers: HandlerSource) {
    super(write, handlers);
    const decoder = new FrameDecoder((message) => this.receive(message));
    const exit = process.exit.bind(process, 0);
    // One buffer for all reads: a stream would allocate a large one for each.
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    const callback = (length: number) => {
      decoder.push(Buffer.from(buffer.subarray(0, length)));
      return true;
    };
    const options = { fd: TO_GUEST_FD, readable: true, writable: false, onread: { buffer, callback } };
    this.socket = new Socket(options).on('error', exit).on('close', exit).resume();
  }

  /** From now on the channel alone does not keep the guest running. */
  unref(): void {
    this.socket.unref();
  }

  /** Asks and waits, for an API that scripts expect to be synchronous. */
  callSync<Name extends keyof Api & string>(method: Name, body: ArgumentOf<Api[Name]>): ResultOf<Api[Name]> {
    write({ id: 0, method, body, blocking: true });
    let answer: Message | undefined;
    const decoder = new FrameDecoder((message) => (answer = message));
    while (!answer) {
      const chunk = Buffer.allocUnsafe(READ_BYTES);
      const length = retrying(() => fs.readSync(FROM_GUEST_FD, chunk));
      if (length === 0) process.exit(0);
      decoder.push(chunk.subarray(0, length));
    }
    if (answer.error !== undefined) throw errorFromWire(answer.error);
    return answer.body as ResultOf<Api[Name]>;
  }
}

function write(message: Message): void {
  for (const piece of encodeFrame(message)) {
    for (let sent = 0; sent < piece.length;) sent += retrying(() => fs.writeSync(FROM_GUEST_FD, piece, sent));
  }
}

function retrying(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const code = systemCodeOf(error);
      if (code !== 'EAGAIN' && code !== 'EINTR') process.exit(0);
    }
  }
}
