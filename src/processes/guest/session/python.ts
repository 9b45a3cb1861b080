import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { CellResult } from '../../../protocol/session-guest';
import { captureOutput, newMarker, type CapturedOutput, type OutputListener } from './capture';
import { started, type Child, type Jobs } from './jobs';
import { HAS_IMAGES, KERNEL, PYTHON, RAISED } from './python-kernel';

const INTERRUPT_TIMEOUT_MS = 1000;

/** One Python that lasts from cell to cell. */
export class Python {
  private kernel: Child | undefined;
  private imageLines: AsyncIterator<string, undefined> | undefined;
  private hasUnreportedRestart = false;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly jobs: Jobs) {}

  /** Cells run in order. Stopping one interrupts it, and ends Python only if that does not help. */
  run(id: number, code: string, onOutput: OutputListener): Promise<CellResult> {
    const stop = new AbortController();
    let output: CapturedOutput | undefined;
    const cell = this.queue.then(() => this.runNow(code, stop.signal, onOutput, (begun) => (output = begun)));
    this.queue = cell.catch(() => undefined);
    const interrupt = () => {
      stop.abort();
      return output?.soFar();
    };
    return this.jobs.track(id, interrupt, cell);
  }

  private async runNow(
    code: string,
    signal: AbortSignal,
    onOutput: OutputListener,
    onBegin: (output: CapturedOutput) => void,
  ): Promise<CellResult> {
    signal.throwIfAborted();
    const kernel = this.kernel ?? (await this.start());
    signal.throwIfAborted();
    let killTimer: NodeJS.Timeout | undefined;
    signal.onabort = () => {
      this.jobs.signal(kernel, 'SIGINT');
      killTimer = setTimeout(() => this.jobs.signal(kernel, 'SIGKILL'), INTERRUPT_TIMEOUT_MS);
    };
    const marker = newMarker();
    kernel.stdin.write(`${JSON.stringify({ code, marker })}\n`);
    const output = captureOutput(kernel, marker, onOutput);
    onBegin(output);
    const { status, ...printed } = await output.whole;
    const images = (status ?? 0) & HAS_IMAGES ? (await this.imageLines?.next())?.value : undefined;
    signal.onabort = null;
    clearTimeout(killTimer);
    if (status === undefined) this.forget(kernel);
    // Nobody reads the result of a stopped cell, so the next one reports the restart.
    signal.throwIfAborted();
    const restarted = this.hasUnreportedRestart;
    this.hasUnreportedRestart = false;
    const raised = status === undefined || (status & RAISED) !== 0;
    return { ...printed, restarted, raised, images: JSON.parse(images ?? '[]') as CellResult['images'] };
  }

  private async start(): Promise<Child> {
    const env = { PYTHONIOENCODING: 'utf-8', MPLBACKEND: 'Agg' };
    const kernel = this.jobs.spawn({ command: PYTHON, args: ['-u', '-c', KERNEL], env }, { pipes: 4 });
    await started(kernel);
    this.imageLines = createInterface(kernel.stdio[3] as Readable)[Symbol.asyncIterator]();
    kernel.once('exit', () => this.forget(kernel));
    return (this.kernel = kernel);
  }

  private forget(kernel: Child): void {
    if (this.kernel !== kernel) return;
    this.kernel = undefined;
    this.hasUnreportedRestart = true;
    // What it started would hold its streams open.
    this.jobs.signal(kernel, 'SIGKILL');
  }
}
