import * as vscode from 'vscode';
import type { ErrorCode } from '../../../base/errors';
import type { Outcome } from '../../../model/outcome';

export interface ScriptRunStatus {
  /** How many calls are under way. */
  running: number;
  last?: { durationMs: number; failure?: ErrorCode };
}

/** What each script is doing in this window, and how its last call ended. */
export class RunStatus implements vscode.Disposable {
  private readonly byFile = new Map<string, ScriptRunStatus>();
  private readonly changed = new vscode.EventEmitter<string>();
  /** Gives the script's file. */
  readonly onDidChange = this.changed.event;

  of(file: string): ScriptRunStatus {
    return this.byFile.get(file) ?? { running: 0 };
  }

  async track(file: string, call: () => Promise<Outcome>): Promise<Outcome> {
    let last: ScriptRunStatus['last'];
    this.update(file, +1);
    try {
      const outcome = await call();
      last = { durationMs: outcome.durationMs, failure: outcome.ok ? undefined : outcome.error.code };
      return outcome;
    } finally {
      this.update(file, -1, last);
    }
  }

  private update(file: string, started: number, last?: ScriptRunStatus['last']): void {
    this.byFile.set(file, { running: this.of(file).running + started, last });
    this.changed.fire(file);
  }

  dispose(): void {
    this.changed.dispose();
  }
}
