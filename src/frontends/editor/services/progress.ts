import * as vscode from 'vscode';
import type { LogEntry, Observer, Progress } from '../../../model/outcome';
import { abridged, plain } from './text';

/** Quick work ends without a notification flashing by. */
const SHOW_AFTER_MS = 400;

/** Streams a script's log entries into the channel, under its name. */
export function logWriter(log: vscode.LogOutputChannel, name: string): (entry: LogEntry) => void {
  return ({ level, message }) => log[level === 'fatal' ? 'error' : level](`[${name}] ${message}`);
}

type Bar = vscode.Progress<{ message: string; increment?: number }>;

/** The editor's bar takes increments; a script gives its position. */
function reporterTo(bar: Bar): (progress: Progress) => void {
  let shownPercent = 0;
  return ({ step, total, message = '' }) => {
    const isCounted = step !== undefined && total !== undefined && total > 0;
    const percent = isCounted ? Math.min(100, (100 * step) / total) : 0;
    const increment = percent > shownPercent ? percent - shownPercent : undefined;
    shownPercent += increment ?? 0;
    const count = isCounted ? ` (${step}/${total})` : '';
    bar.report({ message: plain(abridged(message, 200)) + count, increment });
  };
}

/** Does `work` under a notification that shows its progress and can cancel it. */
export async function withProgress<T>(title: string, work: (observer: Observer) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let latest: Progress = {};
  let report = (progress: Progress): void => void (latest = progress);
  const result = work({ signal: controller.signal, onProgress: (progress) => report(progress) });
  const options = { location: vscode.ProgressLocation.Notification, title: plain(title), cancellable: true };
  const timer = setTimeout(() => {
    void vscode.window.withProgress(options, (bar, token) => {
      token.onCancellationRequested(() => controller.abort());
      report = reporterTo(bar);
      report(latest);
      return Promise.allSettled([result]);
    });
  }, SHOW_AFTER_MS);
  return result.finally(() => clearTimeout(timer));
}
