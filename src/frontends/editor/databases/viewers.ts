import * as vscode from 'vscode';
import { realPathOf } from '../services/documents';
import type { Services } from '../services/services';
import type { ShownTable, Viewer } from './viewer';

/** As in manifest.json. */
export const VIEWER_TYPE = 'toolcrib.database';

/** Opens database files in place of the text editor. The editor never reads or writes their bytes. */
export class Viewers implements vscode.CustomReadonlyEditorProvider {
  private readonly open = new Map<string, { viewer: Viewer; panel: vscode.WebviewPanel }>();
  private readonly awaited = new Map<string, (viewer: Viewer) => void>();

  constructor(
    private readonly services: Services,
    private readonly onOpenedByUser: (file: string) => void,
  ) {}

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose() {} };
  }

  async resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): Promise<void> {
    if (uri.scheme !== 'file')
      throw new Error(vscode.l10n.t('Only a database that is a file on disk can be opened.'));
    const file = realPathOf(uri);
    const viewer = new (await import('./viewer')).Viewer(this.services, file, panel);
    this.open.set(file, { viewer, panel });
    panel.onDidDispose(() => {
      viewer.dispose();
      if (this.open.get(file)?.viewer === viewer) this.open.delete(file);
    });
    const waiting = this.awaited.get(file);
    this.awaited.delete(file);
    if (waiting) waiting(viewer);
    else this.onOpenedByUser(file);
  }

  async show(file: string, table?: string): Promise<(ShownTable & { viewer: Viewer }) | undefined> {
    const viewer = await this.reveal(file);
    const found = await viewer.show(table);
    return found && { ...found, viewer };
  }

  private reveal(file: string): Promise<Viewer> | Viewer {
    const known = this.open.get(file);
    known?.panel.reveal(undefined, true);
    if (known) return known.viewer;
    return new Promise((resolve, reject) => {
      const earlier = this.awaited.get(file);
      this.awaited.set(file, (viewer) => [earlier, resolve].forEach((waiting) => waiting?.(viewer)));
      const options = { preserveFocus: true };
      vscode.commands
        .executeCommand('vscode.openWith', vscode.Uri.file(file), VIEWER_TYPE, options)
        .then(undefined, reject);
    });
  }
}
