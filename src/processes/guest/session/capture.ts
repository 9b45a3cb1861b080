import type { Readable } from 'node:stream';
import { OUTPUT_BYTES, type Printed } from '../../../protocol/session-guest';

const STATUS_LENGTH = 3;

/** Text that no output holds by accident. It is followed by a status of three digits. */
export function newMarker(): string {
  return `~end${Math.random().toString(36).slice(2)}${Date.now().toString(36)}~`;
}

interface Captured {
  text: string;
  /** Undefined where the stream ended first. */
  status?: number;
}

/** Collects a stream up to a marker. Waiting for its end would wait for programs left in the background. */
function captureUntil(stream: Readable, marker: string): { whole: Promise<Captured>; soFar(): string } {
  const kept: Buffer[] = [];
  let total = 0;
  let held: Buffer = Buffer.alloc(0);
  const keep = (bytes: Buffer) => {
    if (total < OUTPUT_BYTES) kept.push(bytes.subarray(0, OUTPUT_BYTES - total));
    total += bytes.length;
  };
  const soFar = () => {
    const dropped = total + held.length - OUTPUT_BYTES;
    const note = dropped > 0 ? `\n[${dropped} more bytes were dropped]` : '';
    return Buffer.concat([...kept, held]).toString('utf8', 0, OUTPUT_BYTES) + note;
  };

  const whole = new Promise<Captured>((resolve) => {
    const finish = (last: Buffer, status?: number) => {
      // The stream goes on flowing, so whatever still writes to it is never blocked.
      stream.off('data', take).off('close', end);
      held = last;
      resolve({ text: soFar(), status });
    };
    const end = () => finish(held);
    const take = (chunk: Buffer) => {
      const bytes = Buffer.concat([held, chunk]);
      const at = bytes.indexOf(marker);
      const statusAt = at + marker.length;
      if (at >= 0 && bytes.length >= statusAt + STATUS_LENGTH) {
        finish(bytes.subarray(0, at), Number(bytes.toString('latin1', statusAt, statusAt + STATUS_LENGTH)));
        return;
      }
      const safe = Math.max(0, bytes.length - marker.length - STATUS_LENGTH);
      keep(bytes.subarray(0, safe));
      held = bytes.subarray(safe);
    };
    if (stream.destroyed) end();
    else stream.on('data', take).on('close', end);
  });
  return { whole, soFar };
}

export interface CapturedOutput {
  whole: Promise<[stdout: Captured, stderr: Captured]>;
  soFar(): Printed;
}

/** Collects both streams of a program, each up to the marker. */
export function captureOutput(
  program: { stdout: Readable; stderr: Readable },
  marker: string,
): CapturedOutput {
  const [out, err] = [captureUntil(program.stdout, marker), captureUntil(program.stderr, marker)];
  return {
    whole: Promise.all([out.whole, err.whole]),
    soFar: () => ({ stdout: out.soFar(), stderr: err.soFar() }),
  };
}
