import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { AGENT_DENIALS, agentDenialsFile, type AgentDenial } from '../../../store/agent-denials';
import { makePrivateFolder } from '../../../store/disk';
import { JsonFile } from '../../../store/json-file';
import { resolveHome } from '../../../store/home';
import type { Services } from '../services/services';
import { stateKeyOf } from '../../../model/script';

const FRESH_MS = 10 * 60_000;

/** Shows what the sandbox refused under any agent, in the one window that first claims it, and offers to allow it. */
export function watchDenials(services: Services): void {
  const { workspaces, errors } = services;
  const stored = new JsonFile(agentDenialsFile(resolveHome()), AGENT_DENIALS);
  // A call that succeeds is worth one notice, however often an agent repeats it.
  const shown = new Set<string>();
  const record = (thrown: unknown) => errors.record(thrown);
  const { dir, base } = path.parse(stored.file);
  try {
    makePrivateFolder(dir);
    const watcher = fs.watch(dir, (_event, name) => (name ?? base) === base && claim().catch(record));
    watcher.on('error', record);
    services.own({ dispose: () => watcher.close() });
  } catch (thrown) {
    record(thrown);
  }
  claim().catch(record);

  async function claim(): Promise<void> {
    await workspaces.listed();
    const refOf = ({ scriptFile, at }: AgentDenial) =>
      Date.now() - at < FRESH_MS
        ? workspaces.scripts().find(({ script }) => stateKeyOf(script) === scriptFile)
        : undefined;
    if (!vscode.workspace.isTrusted || !stored.get().some(refOf)) return;
    const { offerToAllow } = await import('./offer');
    let claimed: AgentDenial[] = [];
    await stored.update((notes) => {
      claimed = notes.filter(refOf);
      return notes.filter((note) => !claimed.includes(note));
    });
    for (const note of claimed) {
      const ref = refOf(note);
      const key = JSON.stringify([note.scriptFile, note.denied]);
      if (!ref || (note.ok && shown.has(key))) continue;
      shown.add(key);
      offerToAllow(ref, note.denied).catch((thrown) => errors.show(thrown));
    }
  }
}
