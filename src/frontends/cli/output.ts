import { createColors } from 'picocolors';
import { systemCodeOf } from '../../base/errors';
import type { LogEntry, Progress } from '../../model/outcome';
import { causeOfWriteFault } from '../../store/disk';
import { oneLine, plain, toJson } from './text';

const BAR_CELLS = 20;
const REPEAT_PROGRESS_MS = 1000;
const CLEAR_LINE = '\r\x1b[K';

/** The terminal cuts this text at its edge, so that the next bar can overwrite it. */
const withoutWrapping = (text: string) => `\x1b[?7l${text}\x1b[?7h`;

export type Colors = ReturnType<typeof createColors>;

function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

function colorsFor(stream: NodeJS.WriteStream): Colors {
  return createColors(isTerminal(stream) && !process.env.NO_COLOR);
}

function barOf(step: number, total: number): string {
  const filled = Math.round(BAR_CELLS * Math.min(1, Math.max(0, step / total)));
  return `${'█'.repeat(filled)}${'░'.repeat(BAR_CELLS - filled)} `;
}

/** Standard output carries the result and nothing else; logs and progress go to standard error. */
export class Output {
  /** For standard error. */
  readonly colors = colorsFor(process.stderr);
  private readonly closing = new AbortController();
  /** Aborts once standard output takes nothing more. */
  readonly closed = this.closing.signal;
  private barShown = false;
  private lastProgress = { message: '', at: -Infinity };

  constructor(readonly json: boolean) {
    process.stderr.on('error', () => {});
    process.stdout.on('error', (error) => {
      this.closing.abort();
      // A reader such as `head` may leave early. Anything else has lost the result.
      if (systemCodeOf(error) === 'EPIPE') return;
      this.warn(`Cannot write the output: ${causeOfWriteFault(error)}.`);
      process.once('exit', () => (process.exitCode = 1));
    });
  }

  /** The terminal's width, or Infinity where standard output is not one. */
  get width(): number {
    return (isTerminal(process.stdout) && process.stdout.columns) || Infinity;
  }

  /** Call it once. `forPeople` must pass a script's text through `plain`. */
  result(document: unknown, forPeople: (colors: Colors) => string | undefined): void {
    this.clearBar();
    const text = this.json ? toJson(document) : forPeople(colorsFor(process.stdout));
    if (text !== undefined) process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
  }

  /** Instead of `result`, for one that comes in pieces. It reaches a file or a pipe unchanged. */
  async write(piece: string): Promise<void> {
    this.clearBar();
    const text = process.stdout.isTTY ? plain(piece) : piece;
    await new Promise((resolve) => process.stdout.write(text, resolve));
  }

  note(text: string): void {
    this.clearBar();
    process.stderr.write(`${text}\n`);
  }

  readonly warn = (message: string): void => this.log({ level: 'warn', message });

  readonly log = ({ level, message }: LogEntry): void => {
    const { dim, yellow, red } = this.colors;
    const color = { trace: dim, debug: dim, info: dim, warn: yellow, error: red, fatal: red }[level];
    this.note(`${color(`${level}:`)} ${plain(message).trimEnd()}`);
  };

  readonly progress = ({ step, total, message = '' }: Progress): void => {
    const count = step === undefined ? '' : `[${total ? `${step}/${total}` : step}] `;
    const text = oneLine(count + message);
    if (isTerminal(process.stderr)) {
      const bar = step !== undefined && total ? barOf(step, total) : '';
      process.stderr.write(CLEAR_LINE + withoutWrapping(bar + text));
      this.barShown = true;
      return;
    }
    // In a log file, the same message with a new count is printed once a second at most.
    const [last, at] = [this.lastProgress, performance.now()];
    if (!text || (message === last.message && at - last.at < REPEAT_PROGRESS_MS)) return;
    this.lastProgress = { message, at };
    this.note(text);
  };

  private clearBar(): void {
    if (this.barShown) process.stderr.write(CLEAR_LINE);
    this.barShown = false;
  }
}
