import type { Observer, Progress } from '../../../model/outcome';
import type { Logs, PanelState } from '../../../protocol/panel';
import { LogTail } from '../../../store/log-tail';

const REPORT_MS = 120;
const LIVE_LINES = 200;
const LIVE_LINE_LENGTH = 2000;

/** Gathers one call's progress and logs, and reports them at a fixed rate, however fast the script sends them. */
export class LiveCall {
  private readonly controller = new AbortController();
  private readonly tail = new LogTail();
  private progress: Progress = {};
  private timer: NodeJS.Timeout | undefined;
  private isOver = false;

  readonly observer: Observer = {
    signal: this.controller.signal,
    onProgress: (progress) => {
      this.progress = progress;
      this.reportSoon();
    },
    onLog: (entry) => {
      this.tail.add(entry);
      this.reportSoon();
    },
  };

  constructor(private readonly report: (live: PanelState['live']) => void) {
    report({ progress: {}, logs: [] });
  }

  get logs(): Logs {
    return this.tail.logs;
  }

  cancel(): void {
    this.controller.abort();
  }

  dispose(): void {
    this.isOver = true;
    clearTimeout(this.timer);
  }

  private reportSoon(): void {
    if (this.isOver) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      const logs = this.tail
        .last(LIVE_LINES)
        .map(({ level, message }) => ({ level, message: message.slice(0, LIVE_LINE_LENGTH) }));
      this.report({ progress: this.progress, logs });
    }, REPORT_MS);
  }
}
