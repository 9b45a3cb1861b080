import * as vscode from 'vscode';
import type { LogEntry, Observer, Progress } from '../../protocol/outcome';
import { abridged, plain } from './text';

export function signalOf(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  else token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}

/** Streams a script's log entries into the channel, under its name. */
export function logWriter(log: vscode.LogOutputChannel, name: string): (entry: LogEntry) => void {
  return ({ level, message }) => log[level === 'fatal' ? 'error' : level](`[${name}] ${message}`);
}

/** Does `work` under a notification that shows its progress and can cancel it. */
export async function withProgress<T>(title: string, work: (observer: Observer) => Promise<T>): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: plain(title), cancellable: true };
  return vscode.window.withProgress(options, (bar, token) => {
    let shownPercent = 0;
    const onProgress = ({ step, total, message = '' }: Progress) => {
      const isCounted = step !== undefined && total !== undefined && total > 0;
      const percent = isCounted ? Math.min(100, (100 * step) / total) : 0;
      const increment = percent > shownPercent ? percent - shownPercent : undefined;
      shownPercent += increment ?? 0;
      const count = isCounted ? ` (${step}/${total})` : '';
      bar.report({ message: plain(abridged(message, 200)) + count, increment });
    };
    return work({ signal: signalOf(token), onProgress });
  });
}
