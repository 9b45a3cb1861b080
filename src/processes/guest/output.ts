import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { format } from 'node:util';
import { LIMITS } from '../../base/limits';
import type { LogLevel } from '../../model/outcome';
import type { HostLink } from './host-link';

const CONSOLE_LEVELS = { log: 'info', info: 'info', debug: 'debug', warn: 'warn', error: 'error' } as const;

/** In a logged stack trace, the guest's frames tell the author nothing. */
function withoutOwnFrames(text: string): string {
  if (!text.includes(__filename)) return text;
  return text.replace(/\n\s+at [^\n]*?:\d+:\d+\)?/g, (frame) => (frame.includes(__filename) ? '' : frame));
}

/** A function like `console.log` that streams to the host. */
export function logFunction(
  host: HostLink,
  level: LogLevel,
  marks?: { fromLogger: true },
): (...parts: unknown[]) => void {
  return (...parts) => {
    const text = withoutOwnFrames(format(...parts));
    const message =
      text.length > LIMITS.logBytes ? `[the start was dropped] ${text.slice(-LIMITS.logBytes)}` : text;
    host.notify('log', { level, message, ...marks });
  };
}

/** Sends all that a script prints over the channel, so that it keeps its level and arrives before the result. */
export function forwardOutput(host: HostLink): void {
  for (const [method, level] of Object.entries(CONSOLE_LEVELS)) {
    console[method as keyof typeof CONSOLE_LEVELS] = logFunction(host, level);
  }
  for (const [name, fd, level] of [
    ['stdout', 1, 'info'],
    ['stderr', 2, 'error'],
  ] as const) {
    const log = logFunction(host, level);
    const decoder = new StringDecoder();
    const stream = new Writable({
      write(chunk: Buffer, _encoding, done) {
        const text = decoder.write(chunk).replace(/\r?\n$/, '');
        if (text) log(text);
        done();
      },
    });
    // As with the real streams, piping into one must not close it.
    Object.assign(stream, { fd, isTTY: false, _isStdio: true });
    Object.defineProperty(process, name, { value: stream, configurable: true, enumerable: true });
  }
}
