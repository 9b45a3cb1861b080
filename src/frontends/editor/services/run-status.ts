import * as vscode from 'vscode';
import { scriptId, type ScriptKey } from '../../../model/script';
import type { ErrorCode } from '../../../base/errors';
import type { Outcome } from '../../../model/outcome';

export interface ScriptRunStatus {
  /** How many calls are under way. */
  running: number;
  last?: { durationMs: number; failure?: ErrorCode };
}

/** What each script is doing in this window, and how its last call ended. */
export class RunStatus {
  private readonly byScript = new Map<string, ScriptRunStatus>();
  private readonly changed = new vscode.EventEmitter<string>();
  /** Gives the script's file. */
  readonly onDidChange = this.changed.event;

  of(script: ScriptKey): ScriptRunStatus {
    return this.byScript.get(scriptId(script)) ?? { running: 0 };
  }

  async track(script: ScriptKey, call: () => Promise<Outcome>): Promise<Outcome> {
    let last: ScriptRunStatus['last'];
    this.update(script, +1);
    try {
      const outcome = await call();
      last = { durationMs: outcome.durationMs, failure: outcome.ok ? undefined : outcome.error.code };
      return outcome;
    } finally {
      this.update(script, -1, last);
    }
  }

  private update(script: ScriptKey, started: number, last?: ScriptRunStatus['last']): void {
    this.byScript.set(scriptId(script), { running: this.of(script).running + started, last });
    this.changed.fire(script.file);
  }
}
