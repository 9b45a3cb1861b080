import * as vscode from 'vscode';
import type { Services } from '../services/services';

/** A script's state follows a rename or a move, and may be forgotten with its file. */
export function activate(services: Services): void {
  const { workspace } = vscode;
  const show = (thrown: unknown) => void services.errors.show(thrown);
  // One at a time, so that a quick second rename finds the state where the first has put it.
  let queue = Promise.resolve();
  const refused = new Map<string, string>();
  let deleted: string[] = [];
  services.on(workspace.onDidRenameFiles, ({ files }) => {
    for (const file of files)
      queue = queue
        .then(async () => (await import('./follow')).followRename(services, file, refused))
        .catch(show);
  });
  // Afterwards nothing tells which scripts a folder held.
  services.on(workspace.onWillDeleteFiles, (event) =>
    event.waitUntil(
      import('./follow').then(
        async (it) => void (deleted = await it.scriptsWithState(services, event.files)),
      ),
    ),
  );
  services.on(workspace.onDidDeleteFiles, () => {
    const files = deleted.splice(0);
    if (files.length > 0) import('./follow').then((it) => it.offerToForget(services, files)).catch(show);
  });
}
