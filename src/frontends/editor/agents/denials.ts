import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { AGENT_DENIALS, agentDenialsFile, type AgentDenial } from '../../../store/agent-denials';
import { makePrivateFolder } from '../../../store/disk';
import { JsonFile } from '../../../store/json-file';
import { resolveHome } from '../../../store/home';
import type { Services } from '../services/services';

const FRESH_MS = 10 * 60_000;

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
    const { offerToAllow } = await import('./offer');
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
