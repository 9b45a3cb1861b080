import type { Readable } from 'node:stream';
import { MIB } from '../../../base/limits';
import { OUTPUT_BYTES, type Printed } from '../../../protocol/session-guest';
import { LiveOutput } from './live-output';

const STATUS_LENGTH = 3;
// In JSON a control character takes six bytes. Both streams, and a cell's images, must fit in one message.
const BOTH_AS_JSON_BYTES = 25 * MIB;

export type OutputListener = (stream: keyof Printed, text: string) => void;

/** Text that no output holds by accident. It is followed by a status of three digits. */
export function newMarker(): string {
  return `~end${Math.random().toString(36).slice(2)}${Date.now().toString(36)}~`;
}

/** Where the marker begins, or a first part of it that ends the bytes. Their length if neither does. */
function startOfMarker(bytes: Buffer, marker: string): number {
  const whole = bytes.indexOf(marker);
  if (whole >= 0) return whole;
  let at = Math.max(0, bytes.length - marker.length);
  while (!marker.startsWith(bytes.toString('latin1', at))) at++;
  return at;
}

/** Collects a stream up to a marker. Waiting for its end would wait for programs left in the background. */
function captureUntil(stream: Readable, marker: string, live: LiveOutput) {
  const kept: Buffer[] = [];
  let total = 0;
  let held: Buffer = Buffer.alloc(0);
  const keep = (bytes: Buffer) => {
    if (total < OUTPUT_BYTES) {
      kept.push(bytes.subarray(0, OUTPUT_BYTES - total));
      live.add(kept.at(-1)!);
    }
    total += bytes.length;
  };
  const soFar = (limit: number) => {
    const dropped = total + held.length - limit;
    const note = dropped > 0 ? `\n[${dropped} more bytes were dropped]` : '';
    return Buffer.concat([...kept, held]).toString('utf8', 0, limit) + note;
  };

  const status = new Promise<number | undefined>((resolve) => {
    const finish = (given?: number) => {
      // The stream goes on flowing, so whatever still writes to it is never blocked.
      stream.off('data', take).off('close', end);
      held = Buffer.alloc(0);
      live.flush();
      resolve(given);
    };
    const end = () => {
      keep(held);
      finish();
    };
    const take = (chunk: Buffer) => {
      const bytes = Buffer.concat([held, chunk]);
      const at = startOfMarker(bytes, marker);
      keep(bytes.subarray(0, at));
      held = bytes.subarray(at);
      const length = marker.length + STATUS_LENGTH;
      if (held.length >= length) finish(Number(held.toString('latin1', marker.length, length)));
    };
    if (stream.destroyed) end();
    else stream.on('data', take).on('close', end);
  });
  return { status, soFar };
}

export interface CapturedOutput {
  /** The status is undefined where standard output ended before the marker. */
  whole: Promise<Printed & { status?: number }>;
  soFar(): Printed;
}

/** Collects both streams of a program, each up to the marker. */
export function captureOutput(
  program: { stdout: Readable; stderr: Readable },
  marker: string,
  onOutput: OutputListener,
): CapturedOutput {
  const capture = (name: keyof Printed) =>
    captureUntil(program[name], marker, new LiveOutput((text) => onOutput(name, text)));
  const [out, err] = [capture('stdout'), capture('stderr')];
  const cutTo = (limit: number) => ({ stdout: out.soFar(limit), stderr: err.soFar(limit) });
  const soFar = () => {
    const printed = cutTo(OUTPUT_BYTES);
    const fits = Buffer.byteLength(JSON.stringify(printed)) <= BOTH_AS_JSON_BYTES;
    return fits ? printed : cutTo(OUTPUT_BYTES / 2);
  };
  return { whole: Promise.all([out.status, err.status]).then(([status]) => ({ ...soFar(), status })), soFar };
}
