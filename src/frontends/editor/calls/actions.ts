// What can be done with a row of the Calls view.
import * as vscode from 'vscode';
import { hasWholeInput } from '../../../access/masking';
import { MoveLog } from '../../../access/move-log';
import { ToolcribError } from '../../../base/errors';
import { kindOf } from '../../../kinds';
import type { LoggedCall } from '../../../model/logged-call';
import { scriptId } from '../../../model/script';
import type { Intent, Run } from '../../../protocol/panel';
import { findScript } from '../services/choose-script';
import { notify } from '../services/notify';
import type { Services } from '../services/services';
import type { ScriptRef } from '../services/workspaces';
import type { SaveRequest } from '../testing/save-case';
import type { CallRow } from './rows';

async function scriptOf({ store, workspaces }: Services, call: LoggedCall): Promise<ScriptRef> {
  const script = call.file && { file: new MoveLog(store).currentPathOf(call.file), export: call.export };
  const ref = script && (await findScript(workspaces, { script }, { save: false }));
  if (ref && !kindOf(ref.script).editor.runCommand) return ref;
  throw new ToolcribError('NOT_FOUND', vscode.l10n.t('{0} is no tool of this workspace.', call.tool), {
    hint: vscode.l10n.t('"Toolcrib: Show Call as JSON" shows the call.'),
  });
}

function runOf({ id, at, params, dryRun = false, outcome, logs, omitted, masked }: LoggedCall): Run {
  const startedAt = Date.parse(at);
  return {
    id,
    startedAt,
    params,
    dryRun,
    outcome,
    logs: logs ?? { entries: [], dropped: 0 },
    omitted,
    masked,
  };
}

async function inPanel(services: Services, call: LoggedCall, intent?: Intent): Promise<unknown> {
  const ref = await scriptOf(services, call);
  const canStart = hasWholeInput(call);
  if (intent && !canStart) {
    const text = vscode.l10n.t(
      'The call log keeps no secret and no very large input. Fill in what is missing, then run.',
    );
    void notify('info', text);
  }
  return vscode.commands.executeCommand('toolcrib.showRun', ref, runOf(call), canStart ? intent : undefined);
}

export const open = (services: Services, { call }: CallRow): Promise<unknown> => inPanel(services, call);
export const repeat = (services: Services, { call }: CallRow): Promise<unknown> =>
  inPanel(services, call, 'run');
export const debug = (services: Services, { call }: CallRow): Promise<unknown> =>
  inPanel(services, call, 'debug');

export async function saveAsCase(services: Services, { call }: CallRow): Promise<unknown> {
  const { params, outcome, dryRun, omitted, masked } = call;
  const { script } = await scriptOf(services, call);
  if (!hasWholeInput(call) || (outcome.ok && (omitted || masked))) {
    const text = vscode.l10n.t(
      'The call log keeps no secret and nothing very large, so a part of this call is missing. Repeat it, and save that run.',
    );
    return void notify('warning', text);
  }
  const request: SaveRequest = { file: scriptId(script), params, outcome, dryRun, mayBeFault: true };
  return vscode.commands.executeCommand('toolcrib.saveCase', request);
}

export async function showAsJson(_services: Services, { call }: CallRow): Promise<void> {
  const content = JSON.stringify(call, undefined, 2);
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ language: 'json', content }),
  );
}
