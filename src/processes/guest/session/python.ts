import type { Printed } from '../../../protocol/session-guest';
import { captureOutput, newMarker, type CapturedOutput } from './capture';
import { started, type Child, type Jobs } from './jobs';
import { KERNEL, PYTHON } from './python-kernel';

const INTERRUPT_TIMEOUT_MS = 1000;

/** One Python that lasts from cell to cell. */
export class Python {
  private kernel: Child | undefined;
  private hasUnreportedRestart = false;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly jobs: Jobs) {}

  /** Cells run in order. Stopping one interrupts it, and ends Python only if that does not help. */
  run(id: number, code: string): Promise<Printed & { restarted: boolean }> {
    const stop = new AbortController();
    let output: CapturedOutput | undefined;
    const cell = this.queue.then(() => this.runNow(code, stop.signal, (begun) => (output = begun)));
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
    onBegin: (output: CapturedOutput) => void,
  ): Promise<Printed & { restarted: boolean }> {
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
    const output = captureOutput(kernel, marker);
    onBegin(output);
    const [out, err] = await output.whole;
    signal.onabort = null;
    clearTimeout(killTimer);
    if (out.status === undefined) this.forget(kernel);
    // Nobody reads the result of a stopped cell, so the next one reports the restart.
    signal.throwIfAborted();
    const restarted = this.hasUnreportedRestart;
    this.hasUnreportedRestart = false;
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
    this.hasUnreportedRestart = true;
    // What it started would hold its streams open.
    this.jobs.signal(kernel, 'SIGKILL');
  }
}
