import type { Printed } from '../../../protocol/session-guest';
import { captureOutput, newMarker, type Output } from './capture';
import { started, type Child, type Jobs } from './jobs';
import { KERNEL, PYTHON } from './python-kernel';

const INTERRUPT_PATIENCE_MS = 1000;

/** One Python that lasts from cell to cell. */
export class Python {
  private kernel: Child | undefined;
  private lostUnseen = false;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly jobs: Jobs) {}

  /** Cells run in order. Stopping one interrupts it, and ends Python only if that does not help. */
  run(id: number, code: string): Promise<Printed & { restarted: boolean }> {
    const stop = new AbortController();
    let output: Output | undefined;
    const turn = this.queue.then(() => this.runNow(code, stop.signal, (begun) => (output = begun)));
    this.queue = turn.catch(() => undefined);
    const interrupt = () => {
      stop.abort();
      return output?.soFar();
    };
    return this.jobs.track(id, interrupt, turn);
  }

  private async runNow(
    code: string,
    signal: AbortSignal,
    onBegin: (output: Output) => void,
  ): Promise<Printed & { restarted: boolean }> {
    signal.throwIfAborted();
    const kernel = this.kernel ?? (await this.start());
    signal.throwIfAborted();
    let impatience: NodeJS.Timeout | undefined;
    signal.onabort = () => {
      this.jobs.signal(kernel, 'SIGINT');
      impatience = setTimeout(() => this.jobs.signal(kernel, 'SIGKILL'), INTERRUPT_PATIENCE_MS);
    };
    const marker = newMarker();
    kernel.stdin.write(`${JSON.stringify({ code, marker })}\n`);
    const output = captureOutput(kernel, marker);
    onBegin(output);
    const [out, err] = await output.whole;
    signal.onabort = null;
    clearTimeout(impatience);
    if (out.status === undefined) this.forget(kernel);
    // Nobody reads the result of a stopped cell, so the next one brings the news.
    signal.throwIfAborted();
    const restarted = this.lostUnseen;
    this.lostUnseen = false;
    return { stdout: out.text, stderr: err.text, restarted };
  }

  private async start(): Promise<Child> {
    const env = { PYTHONIOENCODING: 'utf-8', MPLBACKEND: 'Agg' };
    const kernel = this.jobs.spawn({ command: PYTHON, args: ['-u', '-c', KERNEL], env });
    await started(kernel);
    kernel.once('exit', () => this.forget(kernel));
    return (this.kernel = kernel);
  }

  private forget(kernel: Child): void {
    if (this.kernel !== kernel) return;
    this.kernel = undefined;
    this.lostUnseen = true;
    // What it started would hold its streams open.
    this.jobs.signal(kernel, 'SIGKILL');
  }
}
