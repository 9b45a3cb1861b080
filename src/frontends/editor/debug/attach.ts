import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { ToolcribError } from '../../../base/errors';
import type { Outcome } from '../../../model/outcome';
import type { CallOptions } from '../../../run/call';
import { shippedFile } from '../../../shipped';
import { saveWithImports } from '../services/documents';
import type { ScriptRef } from '../services/workspaces';

const STOP_TRIES = 15;

type DebuggedCall = (options: CallOptions) => Promise<Outcome>;

const rootOf = (session: vscode.DebugSession): vscode.DebugSession =>
  session.parentSession ? rootOf(session.parentSession) : session;

/** Makes a call under the editor's JavaScript debugger. Stopping the debugger cancels it, and the reverse. */
export async function withDebugger(
  ref: ScriptRef,
  options: CallOptions,
  call: DebuggedCall,
): Promise<Outcome> {
  // The debugger's own Restart only attaches again, so the call is ended and made anew.
  for (;;) {
    const { outcome, isRestarted } = await debugOnce(ref, options, call);
    if (!isRestarted || options.signal?.aborted) return outcome;
    await saveWithImports(ref.workspace, ref.script);
  }
}

async function debugOnce(
  { workspace, script }: ScriptRef,
  options: CallOptions,
  call: DebuggedCall,
): Promise<{ outcome: Outcome; isRestarted: boolean }> {
  const id = randomUUID();
  const stopped = new AbortController();
  const isOurs = (other: vscode.DebugSession) => rootOf(other).configuration.toolcribCall === id;
  let session: vscode.DebugSession | undefined;
  let isRestarted = false;
  const listeners = vscode.Disposable.from(
    // A child session can be announced before its parent, which is the one to stop.
    vscode.debug.onDidStartDebugSession((started) => isOurs(started) && (session ??= rootOf(started))),
    vscode.debug.onDidTerminateDebugSession((ended) => ended.id === session?.id && stopped.abort()),
    // A debugger that disconnects lets the script run on, so the child is ended before it hears of that.
    vscode.debug.registerDebugAdapterTrackerFactory('*', {
      createDebugAdapterTracker: (tracked) => ({
        onWillReceiveMessage({ command }) {
          if ((command !== 'disconnect' && command !== 'restart') || !isOurs(tracked)) return;
          isRestarted ||= command === 'restart';
          stopped.abort();
        },
      }),
    }),
  );

  async function debug(inspectorUrl: string): Promise<void> {
    const configuration = {
      type: 'node',
      request: 'attach',
      name: script.name,
      toolcribCall: id,
      websocketAddress: inspectorUrl,
      cwd: workspace.root,
      // The child sends its source maps inline, so there is nothing on disk to search.
      outFiles: [],
      resolveSourceMapLocations: null,
      pauseForSourceMap: true,
      continueOnAttach: true,
      internalConsoleOptions: 'neverOpen',
      attachExistingChildren: false,
      autoAttachChildProcesses: false,
      skipFiles: ['<node_internals>/**', shippedFile('**').replaceAll('\\', '/')],
    };
    const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(script.file));
    if (await vscode.debug.startDebugging(folder, configuration)) return;
    throw new ToolcribError('CRASHED', vscode.l10n.t('The debugger did not start.'), {
      hint: vscode.l10n.t('Check that the built-in extension "JavaScript Debugger" is enabled.'),
    });
  }

  try {
    const signal = AbortSignal.any([stopped.signal, ...(options.signal ? [options.signal] : [])]);
    const outcome = await call({ ...options, signal, debug });
    return { outcome, isRestarted };
  } finally {
    listeners.dispose();
    if (session) void stop(session);
  }
}

/** Asks until the session is gone, which the editor answers with an error: one that is restarting may miss a request. */
async function stop(session: vscode.DebugSession): Promise<void> {
  try {
    for (let tries = 0; tries < STOP_TRIES; tries++) {
      await vscode.debug.stopDebugging(session);
      await delay(1000);
    }
  } catch {
    // It has ended.
  }
}
