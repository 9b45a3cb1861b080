import type { ProgramRequest } from '../../../protocol/session-guest';
import { started, type Child, type Jobs } from './jobs';

const STDERR_TAIL_LENGTH = 2000;

interface Running {
  child: Child;
  output: AsyncIterator<string>;
  /** The end of its standard error. */
  ended: Promise<string>;
}

/** Long-running programs that the host talks to. It pulls their output, so a fast one cannot flood it. */
export class RunningPrograms {
  private readonly running = new Map<number, Running>();

  constructor(private readonly jobs: Jobs) {}

  async start(id: number, request: ProgramRequest): Promise<void> {
    const child = this.jobs.spawn(request);
    await started(child);
    const kill = () => this.jobs.signal(child, 'SIGKILL');
    let tail = '';
    child.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (tail = (tail + text).slice(-STDERR_TAIL_LENGTH)));
    child.once('exit', kill);
    const closed = new Promise<string>((resolve) => child.stderr.once('close', () => resolve(tail)));
    const output = child.stdout.setEncoding('utf8')[Symbol.asyncIterator]() as AsyncIterator<string>;
    const ended = new Promise((resolve) => child.once('exit', resolve)).then(() => closed);
    this.running.set(id, { child, output, ended: this.jobs.track(id, kill, ended) });
  }

  write(id: number, text: string): void {
    this.running.get(id)?.child.stdin.write(text);
  }

  async read(id: number): Promise<{ text: string } | { ended: string }> {
    const program = this.running.get(id);
    const next = await program?.output.next().catch(() => undefined);
    if (next && !next.done) return { text: next.value };
    this.running.delete(id);
    return { ended: (await program?.ended) ?? '' };
  }
}
