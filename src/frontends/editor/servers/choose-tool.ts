import * as vscode from 'vscode';
import { scriptId } from '../../../model/script';
import type { ServerScript } from '../../../model/server';
import type { Grants } from '../../../model/grants';
import { findScript } from '../services/choose-script';
import { notify } from '../services/notify';
import { pickIfSeveral } from '../services/pick';
import { logWriter, withProgress } from '../services/progress';
import type { Services } from '../services/services';
import { abridged, plain } from '../services/text';
import type { ScriptRef } from '../services/workspaces';

/** Starts a server if its tools are unknown, and asks which is meant. `consent` is asked first: it may need that to start. */
export async function chooseTool(
  { workspaces, log }: Services,
  ref: ScriptRef,
  consent: () => Promise<Partial<Grants> | undefined>,
): Promise<ScriptRef | undefined> {
  const { workspace, script } = ref;
  const known = () => workspace.catalog.servers.toolsOf(script as ServerScript);
  if (!known()) {
    const allow = script.error ? {} : await consent();
    if (!allow) return undefined;
    const resolved = await workspace.catalog.resolve(scriptId(script));
    await withProgress(vscode.l10n.t('Starting {0}', script.name), (observer) =>
      workspace.load(resolved, { ...observer, allow, onLog: logWriter(log, script.name) }),
    );
  }
  const items = (known() ?? []).map((tool) => ({
    label: plain(tool.name),
    detail: plain(abridged(tool.description, 200)),
    script: tool,
  }));
  if (items.length === 0) return void notify('info', vscode.l10n.t('{0} has no tools.', script.name));
  const picked = await pickIfSeveral(items, vscode.l10n.t('Choose a tool of {0}', script.name), {
    matchOnDetail: true,
  });
  return picked && findScript(workspaces, picked);
}
