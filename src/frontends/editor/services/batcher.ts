import type * as vscode from 'vscode';

/** Does `work`, which must not reject, after a pause. What is scheduled during a pass waits for the next. */
export class Batcher implements vscode.Disposable {
  isDisposed = false;
  private isWanted = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly pauseMs: number,
    private readonly work: () => Promise<unknown>,
  ) {}

  schedule(): void {
    this.isWanted = true;
    if (this.timer || this.isDisposed) return;
    this.timer = setTimeout(async () => {
      this.isWanted = false;
      await this.work();
      this.timer = undefined;
      if (this.isWanted) this.schedule();
    }, this.pauseMs);
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
  }
}
