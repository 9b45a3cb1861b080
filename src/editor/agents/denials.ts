import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { AGENT_DENIALS, agentDenialsFile, type AgentDenial } from '../../protocol/agents';
import type { Denial } from '../../protocol/outcome';
import { isInside } from '../../protocol/paths';
import { grantsFor } from '../../run/grant-advice';
import { missingGrants } from '../../run/grant-rules';
import { makePrivateFolder } from '../../store/disk';
import { JsonFile } from '../../store/json-file';
import { resolveHome } from '../../store/store';
import { confirmIfUnconfined } from '../permissions/consent';
import { grantsText } from '../permissions/wording';
import { notify } from '../services/notify';
import type { Services } from '../services/services';
import { abridged } from '../services/text';
import type { ScriptRef } from '../services/workspaces';

const FRESH_MS = 10 * 60_000;
/** More than this is cut short in a notification, and nobody should allow what they cannot read. */
const READABLE_LENGTH = 400;

/** Says what an agent's call was refused, and stores the grants if the user allows them. */
export async function offerToAllow(ref: ScriptRef, denied: Denial[]): Promise<void> {
  const { workspace, script } = ref;
  const grantable = denied.filter(({ target }) => !isInside(target, workspace.store.home));
  const grants = missingGrants(grantsFor(grantable), await workspace.grantsOf(script.file), workspace.root);
  if (!grants) return;
  const wanted = grantsText(workspace, grants);
  const allow = {
    title: vscode.l10n.t('Allow'),
    run: async () => (await confirmIfUnconfined(ref, grants)) && workspace.grant(script.file, grants),
  };
  const manage = {
    title: vscode.l10n.t('Manage Permissions'),
    run: () => vscode.commands.executeCommand('toolcrib.managePermissions', ref),
  };
  const message = vscode.l10n.t(
    'An agent called {0}, which had no permission to {1}. What you allow holds from its next call on.',
    abridged(script.name, 60),
    abridged(wanted, READABLE_LENGTH),
  );
  await notify('warning', message, ...(wanted.length <= READABLE_LENGTH ? [allow] : []), manage);
}

/** Shows what the sandbox refused under any agent, in the one window that first claims it, and offers to allow it. */
export class AgentDenials implements vscode.Disposable {
  private readonly notes = new JsonFile(agentDenialsFile(resolveHome()), AGENT_DENIALS);
  private readonly watcher: fs.FSWatcher | undefined;
  /** A call that succeeds is worth one notice, however often an agent repeats it. */
  private readonly shown = new Set<string>();

  constructor(private readonly services: Services) {
    const record = (thrown: unknown) => services.errors.record(thrown);
    const { dir, base } = path.parse(this.notes.file);
    try {
      makePrivateFolder(dir);
      this.watcher = fs.watch(dir, (_event, name) => (name ?? base) === base && this.claim().catch(record));
      this.watcher.on('error', record);
    } catch (thrown) {
      record(thrown);
    }
    this.claim().catch(record);
  }

  private async claim(): Promise<void> {
    const { workspaces, errors } = this.services;
    await workspaces.listed();
    const refOf = ({ scriptFile, at }: AgentDenial) =>
      Date.now() - at < FRESH_MS
        ? workspaces.scripts().find(({ script }) => script.file === scriptFile)
        : undefined;
    if (!vscode.workspace.isTrusted || !this.notes.get().some(refOf)) return;
    let claimed: AgentDenial[] = [];
    await this.notes.update((notes) => {
      claimed = notes.filter(refOf);
      return notes.filter((note) => !claimed.includes(note));
    });
    for (const note of claimed) {
      const ref = refOf(note);
      const key = JSON.stringify([note.scriptFile, note.denied]);
      if (!ref || (note.ok && this.shown.has(key))) continue;
      this.shown.add(key);
      offerToAllow(ref, note.denied).catch((thrown) => errors.show(thrown));
    }
  }

  dispose(): void {
    this.watcher?.close();
  }
}
